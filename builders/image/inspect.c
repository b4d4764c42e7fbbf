/* `snax inspect` for DDS files. */
#include "dds.h"
#include "mips.h"
#include "texture.h"

#include <stdio.h>

static json_t *describe_levels(const snax_dds *dds)
{
    json_t *levels = json_array();
    for (unsigned i = 0; i < dds->mip_count; i++) {
        snax_extent size = snax_mips_extent(dds->size, i);
        json_array_append_new(levels, json_pack("{si si sI sI}", "width", (int)size.width, "height", (int)size.height,
                                                "offset", (json_int_t)snax_dds_level_offset(dds, i), "bytes",
                                                (json_int_t)snax_compress_size(dds->format, size)));
    }
    return levels;
}

static json_t *inspect(const char *path, snax_bytes bytes, char *error, size_t error_size)
{
    (void)path;
    snax_dds dds;
    const char *problem = snax_dds_read_header(&dds, bytes);
    if (problem) {
        snprintf(error, error_size, "%s", problem);
        return NULL;
    }
    const char *color_space = !dds.marked ? "unknown" : dds.content == SNAX_CONTENT_COLOR ? "srgb" : "linear";
    json_t *description =
        json_pack("{ss si si ss ss sb si sI so}", "type", "texture", "width", (int)dds.size.width, "height",
                  (int)dds.size.height, "format", snax_pixel_layouts[dds.format].name, "color_space", color_space,
                  "normal_map", dds.marked && dds.content == SNAX_CONTENT_NORMALS, "mips", (int)dds.mip_count, "bytes",
                  (json_int_t)bytes.len, "levels", describe_levels(&dds));
    if (!description)
        snprintf(error, error_size, "not enough memory to describe the texture; free some and try again");
    return description;
}

const snax_inspector snax_dds_inspector = {.extension = "dds", .inspect = inspect};
