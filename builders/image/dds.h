/* dds.h: the DDS container: a header, then each level's pixels, largest first.
 *
 * We write the Direct3D 9 header, since Pillow 9 and OpenImageIO 2.4 refuse BC1 and BC3 under the DX10 one. It has no
 * field for sRGB, so that goes in its reserved words, which other readers skip. */
#pragma once

#include "compress.h"

#include <snax/builder.h>

typedef struct {
    snax_extent size;
    unsigned mip_count; /* with the top level */
    snax_pixel_format format;
    bool marked; /* whether the file states its content; other programs' files do not */
    snax_image_content content;
} snax_dds;

/* Where a level starts in the file. That of level mip_count is the file's size. */
size_t snax_dds_level_offset(const snax_dds *dds, unsigned level);
/* Fills the bytes before level 0. */
void snax_dds_write_header(unsigned char *file, const snax_dds *dds);
/* Reads an untrusted header and checks that every level is there. Returns NULL, or the cause and the fix. */
const char *snax_dds_read_header(snax_dds *out, snax_bytes file);
