/* PNG of every colour type and depth, through libspng. */
#include "decoder.h"
#include "exif.h"

#include <math.h>
#include <spng.h>
#include <string.h>

#define SIGNATURE "\x89PNG\r\n\x1a\n"

enum {
    FIRST_CHUNK_TYPE = 12,
    HEADER_SIZE = 33,
    METADATA_LIMIT = 256 << 20, /* unpacked; Photoshop's edit history alone can reach 100 MB */
};

const char *snax_png_library_version(void)
{
    return spng_version_string();
}

static bool recognises(snax_bytes file)
{
    return snax_decoder_matches(file, "\x89PNG");
}

static int explain(snax_decoded *out, int status)
{
    if (status == SPNG_IO_EOF || status == SPNG_EOF)
        return snax_decoder_truncated(out, "PNG");
    if (status == SPNG_EMEM)
        return snax_decoder_out_of_memory(out);
    if (status == SPNG_ECHUNK_LIMITS)
        return snax_decoder_refuse(out, "too-large", "the PNG holds too much metadata; export it without metadata");
    return snax_decoder_damaged(out, "PNG", spng_strerror(status));
}

/* Faults that libspng misses, or whose real cause its message would hide. */
static int check_framing(snax_decoded *out, snax_bytes file)
{
    if (!snax_decoder_matches(file, SIGNATURE))
        return snax_decoder_refuse(out, "damaged",
                                   "the PNG file had its line endings converted as if it were text; mark it as binary "
                                   "in version control and add the original again");
    /* A whole file has 8 bytes from "IEND" on. */
    if (file.len < HEADER_SIZE || memmem(file.data + file.len - 7, 7, "IEND", 4))
        return snax_decoder_truncated(out, "PNG");
    if (memcmp(file.data + FIRST_CHUNK_TYPE, "CgBI", 4) == 0)
        return snax_decoder_refuse(out, "unsupported",
                                   "this is Apple's private variant of PNG, from an app bundle; use the original PNG");
    return 0;
}

static bool is_near(double x, double y, double srgb_x, double srgb_y)
{
    return fabs(x - srgb_x) < 0.01 && fabs(y - srgb_y) < 0.01;
}

static bool has_srgb_primaries(const struct spng_chrm *stated)
{
    return is_near(stated->red_x, stated->red_y, 0.64, 0.33) && is_near(stated->green_x, stated->green_y, 0.3, 0.6) &&
           is_near(stated->blue_x, stated->blue_y, 0.15, 0.06);
}

/* In the PNG specification's order of precedence. */
static int read_color_tags(snax_decoded *out, spng_ctx *png)
{
    struct spng_iccp icc;
    if (spng_get_iccp(png, &icc) == 0)
        return snax_decoder_append_profile(out, (snax_bytes){(const unsigned char *)icc.profile, icc.profile_len});

    uint8_t intent;
    if (spng_get_srgb(png, &intent) == 0)
        return 0;

    double encoding_gamma;
    if (spng_get_gama(png, &encoding_gamma) == 0 && encoding_gamma > 0)
        out->color.gamma = 1 / encoding_gamma;
    struct spng_chrm primaries;
    out->color.other_primaries = spng_get_chrm(png, &primaries) == 0 && !has_srgb_primaries(&primaries);
    return 0;
}

static int read_picture(snax_decoded *out, spng_ctx *png, snax_bytes file)
{
    struct spng_ihdr header;
    int status;
    if ((status = spng_set_chunk_limits(png, METADATA_LIMIT, METADATA_LIMIT)) ||
        (status = spng_set_png_buffer(png, file.data, file.len)) || (status = spng_get_ihdr(png, &header)))
        return explain(out, status);

    int rc = snax_decoder_allocate(out, header.width, header.height);
    if (rc < 0)
        return rc;
    size_t size = 4 * snax_image_pixel_count(&out->image);
    /* Reading on to the end checks the last checksum, and that the file is whole. */
    if ((status = spng_decode_image(png, out->image.pixels, size, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS)) ||
        (status = spng_decode_chunks(png)))
        return explain(out, status);

    struct spng_exif exif;
    if (spng_get_exif(png, &exif) == 0)
        out->turned = snax_exif_is_turned((snax_bytes){(const unsigned char *)exif.data, exif.length});
    return read_color_tags(out, png);
}

static int decode(snax_decoded *out, snax_bytes file)
{
    int rc = check_framing(out, file);
    if (rc < 0)
        return rc;
    spng_ctx *png = spng_ctx_new(0);
    if (!png)
        return snax_decoder_out_of_memory(out);
    rc = read_picture(out, png, file);
    spng_ctx_free(png);
    return rc;
}

const snax_decoder snax_png_decoder = {recognises, decode};
