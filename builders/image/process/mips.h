/* mips.h: smaller copies of a picture, each pixel the average of exactly the area that it covers. */
#pragma once

#include "image/pixels/image.h"

enum { SNAX_MIPS_MAX = 15 }; /* from SNAX_IMAGE_MAX_SIDE down to 1 */

typedef struct {
    snax_image levels[SNAX_MIPS_MAX]; /* if halves or shorts were asked for, their pixels are those */
    unsigned count;
    unsigned char *storage; /* of every level that is not the source itself */
} snax_mips;

/* Halved level times, rounding down as graphics cards do. */
snax_extent snax_mips_extent(snax_extent top, unsigned level);
/* How many levels it takes to reach 1x1. */
unsigned snax_mips_full_count(snax_extent top);
/* Scales size down, if need be, until no side is over max_side, keeping its shape as nearly as sides that are
 * multiples of step allow. The sides of size are such multiples. */
snax_extent snax_mips_fit(snax_extent size, uint32_t max_side, uint32_t step);

/* Gives each wholly transparent pixel the colour of the nearest one that is not, if there is any, since a graphics
 * card's filter blends them into the edge. Alpha stays. Returns 0 or SNAX_ENOMEM. */
int snax_image_bleed(snax_image *image);
/* The same for only those pixels that show image->matte, if it seems to be one. */
int snax_image_remove_matte(snax_image *image);
bool snax_image_has_matte(const snax_image *image);

typedef struct {
    snax_image_content content;
    snax_extent top; /* no more than a few pixels larger than the source */
    unsigned count;
    float alpha_cutoff; /* above 0, each level has the source's share of pixels with at least this alpha */
    bool premultiply;   /* colour only */
    bool halves;        /* little-endian 16-bit floats rather than bytes, and colour as linear light */
    bool shorts;        /* uint16_t rather than bytes, 65535 for 255 */
    snax_job *job;      /* whose idle cores may help; or NULL */
} snax_mips_recipe;

/* A first level that would be a copy of source borrows its pixels. Returns 0 or SNAX_ENOMEM; free storage anyway. */
int snax_mips_make(snax_mips *out, const snax_image *source, const snax_mips_recipe *recipe);
