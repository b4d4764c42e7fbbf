#include "image/astc.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The library's functions have C linkage, but its header names types as C++ does. With these, and the two headers in
 * c_for_astcenc/, C can read it, so its structures need no copy here. */
typedef struct astcenc_block_info astcenc_block_info;
typedef struct astcenc_config astcenc_config;
typedef struct astcenc_context astcenc_context;
typedef struct astcenc_image astcenc_image;
typedef struct astcenc_swizzle astcenc_swizzle;
typedef enum astcenc_error astcenc_error;
typedef enum astcenc_profile astcenc_profile;
typedef enum astcenc_swz astcenc_swz;
typedef enum astcenc_type astcenc_type;
#include <astcenc.h>

/* A context takes milliseconds to make and does one picture at a time, so each thread borrows one. */
typedef struct spare {
    astcenc_context *context;
    struct spare *next;
} spare;

struct snax_astc_encoder {
    astcenc_config config;
    pthread_mutex_t lock;
    spare *spares;
};

static const astcenc_swizzle unswizzled = {ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};

static bool configure(astcenc_config *out, const snax_pixel_format *format, bool srgb, float effort, unsigned flags)
{
    return astcenc_config_init(srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR, format->block_width, format->block_height,
                               1, effort, flags, out) == ASTCENC_SUCCESS;
}

static snax_astc_encoder *open_encoder(const snax_pixel_format *format, bool srgb, snax_quality quality)
{
    const float efforts[] = {[SNAX_QUALITY_FAST] = ASTCENC_PRE_FAST,
                             [SNAX_QUALITY_NORMAL] = ASTCENC_PRE_MEDIUM,
                             [SNAX_QUALITY_BEST] = ASTCENC_PRE_THOROUGH};
    snax_astc_encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder || !configure(&encoder->config, format, srgb, efforts[quality], ASTCENC_FLG_SELF_DECOMPRESS_ONLY)) {
        free(encoder);
        return NULL;
    }
    pthread_mutex_init(&encoder->lock, NULL);
    return encoder;
}

/* astcenc keeps one threshold of the first preset that a process uses, for all later ones. Left to the first job, that
 * would make a texture's bytes depend on what its worker built before. */
static bool settle_library(void)
{
    static atomic_bool is_settled;
    if (is_settled)
        return true;
    const unsigned char block[4 * 4 * 4] = {255}; /* one of a single colour would not get that far */
    unsigned char unused[16];
    snax_astc_encoder *encoder = open_encoder(snax_pixel_format_named("astc-4x4"), false, SNAX_QUALITY_NORMAL);
    is_settled = encoder && snax_astc_encode(encoder, unused, block, 1);
    snax_astc_close(encoder);
    return is_settled;
}

snax_astc_encoder *snax_astc_open(const snax_pixel_format *format, bool srgb, snax_quality quality)
{
    return settle_library() ? open_encoder(format, srgb, quality) : NULL;
}

static spare *borrow(snax_astc_encoder *encoder)
{
    pthread_mutex_lock(&encoder->lock);
    spare *taken = encoder->spares;
    if (taken) {
        encoder->spares = taken->next;
    } else {
        taken = calloc(1, sizeof *taken);
        if (taken && astcenc_context_alloc(&encoder->config, 1, &taken->context) != ASTCENC_SUCCESS) {
            free(taken);
            taken = NULL;
        }
    }
    pthread_mutex_unlock(&encoder->lock);
    return taken;
}

static void give_back(snax_astc_encoder *encoder, spare *taken)
{
    pthread_mutex_lock(&encoder->lock);
    taken->next = encoder->spares;
    encoder->spares = taken;
    pthread_mutex_unlock(&encoder->lock);
}

bool snax_astc_encode(snax_astc_encoder *encoder, unsigned char *out, const unsigned char *pixels, size_t count)
{
    spare *taken = borrow(encoder);
    if (!taken)
        return false;
    /* Blocks that follow one another are a picture one block wide. */
    void *slice = (void *)pixels;
    astcenc_image column = {encoder->config.block_x, encoder->config.block_y * (unsigned)count, 1, ASTCENC_TYPE_U8,
                            &slice};
    astcenc_error error = astcenc_compress_image(taken->context, &column, &unswizzled, out, 16 * count, 0);
    astcenc_compress_reset(taken->context);
    give_back(encoder, taken);
    return error == ASTCENC_SUCCESS;
}

void snax_astc_close(snax_astc_encoder *encoder)
{
    if (!encoder)
        return;
    for (spare *one = encoder->spares, *next; one; one = next) {
        next = one->next;
        astcenc_context_free(one->context);
        free(one);
    }
    pthread_mutex_destroy(&encoder->lock);
    free(encoder);
}

bool snax_astc_decode(const snax_image *image, const unsigned char *blocks, const snax_pixel_format *format, bool srgb)
{
    astcenc_config config;
    astcenc_context *context;
    if (!configure(&config, format, srgb, ASTCENC_PRE_FAST, ASTCENC_FLG_DECOMPRESS_ONLY) ||
        astcenc_context_alloc(&config, 1, &context) != ASTCENC_SUCCESS)
        return false;
    void *slice = image->pixels;
    astcenc_image picture = {image->width, image->height, 1, ASTCENC_TYPE_U8, &slice};
    size_t len = snax_pixel_format_size(format, (snax_extent){image->width, image->height});
    astcenc_error error = astcenc_decompress_image(context, blocks, len, &picture, &unswizzled, 0);
    astcenc_context_free(context);
    return error == ASTCENC_SUCCESS;
}

const char *snax_astc_library_version(void)
{
    static char name[64] = "libastcenc";
    Dl_info library;
    char *path = dladdr(astcenc_get_error_string(ASTCENC_SUCCESS), &library) ? realpath(library.dli_fname, NULL) : NULL;
    if (path)
        snprintf(name, sizeof name, "%s", strrchr(path, '/') + 1);
    free(path);
    return name;
}
