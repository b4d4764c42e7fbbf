#include "decoder.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool snax_decoder_matches(snax_bytes file, const char *signature)
{
    size_t len = strlen(signature);
    return memcmp(file.data, signature, len < file.len ? len : file.len) == 0;
}

int snax_decoder_check_size(snax_decoded *out, uint32_t width, uint32_t height)
{
    if (width == 0 || height == 0)
        return snax_decoder_refuse(out, "damaged", "the image says it is %ux%u pixels; export it again", width, height);
    if (width > SNAX_IMAGE_MAX_SIDE || height > SNAX_IMAGE_MAX_SIDE)
        return snax_decoder_refuse(out, "too-large",
                                   "the image is %ux%u pixels and the limit is %d a side; scale it down or split it",
                                   width, height, SNAX_IMAGE_MAX_SIDE);
    return 0;
}

int snax_decoder_allocate(snax_decoded *out, uint32_t width, uint32_t height)
{
    int rc = snax_decoder_check_size(out, width, height);
    if (rc < 0)
        return rc;
    out->image = (snax_image){.width = width, .height = height, .pixels = calloc((size_t)width * height, 4)};
    return out->image.pixels ? 0 : snax_decoder_out_of_memory(out);
}

int snax_decoder_append_profile(snax_decoded *out, snax_bytes piece)
{
    snax_color_tags *color = &out->color;
    if (piece.len == 0)
        return 0;
    unsigned char *grown = realloc(color->profile, color->profile_len + piece.len);
    if (!grown)
        return snax_decoder_out_of_memory(out);
    memcpy(grown + color->profile_len, piece.data, piece.len);
    color->profile = grown;
    color->profile_len += piece.len;
    return 0;
}

void snax_decoder_warn(snax_decoded *out, const char *code, const char *format, ...)
{
    if (out->warning_count == SNAX_IMAGE_MOST_WARNINGS)
        return;
    snax_image_problem *warning = &out->warnings[out->warning_count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning->message, sizeof warning->message, format, arguments);
    va_end(arguments);
    warning->code = code;
}

int snax_decoder_refuse(snax_decoded *out, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->error.message, sizeof out->error.message, format, arguments);
    va_end(arguments);
    out->error.code = code;
    return SNAX_EINPUT;
}

int snax_decoder_truncated(snax_decoded *out, const char *type)
{
    return snax_decoder_refuse(
        out, "truncated", "the %s file is truncated, as if saving or copying it was cut off; export or copy it again",
        type);
}

int snax_decoder_damaged(snax_decoded *out, const char *type, const char *detail)
{
    return snax_decoder_refuse(out, "damaged", "the %s file is damaged (%s); export it again", type, detail);
}

int snax_decoder_out_of_memory(snax_decoded *out)
{
    snax_decoder_refuse(out, "memory", "not enough memory to read the image; allow more, or scale the image down");
    return SNAX_ENOMEM;
}
