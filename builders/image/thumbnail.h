/* thumbnail.h: a small picture of an image or texture file, for people. */
#pragma once

#include <snax/builder.h>

/* A PNG with no side over max_side, which the caller frees. NULL if the bytes are no image that we read. */
unsigned char *snax_image_thumbnail(size_t *len, snax_bytes file, unsigned max_side);
