#include "image/view/viewed.h"

#include "image/decode/decoder.h"
#include "image/encode/png_write.h"
#include "image/process/cube.h"
#include "lib/path.h"

#include <stdlib.h>
#include <strings.h>

bool snax_look_is_texture(const snax_look *look)
{
    static const char *const extensions[] = {"dds", "ktx2", "png", "jpg", "jpeg", "webp", "tga",
                                             "bmp", "psd",  "psb", "tif", "tiff", "exr",  "hdr"};
    for (size_t i = 0; i < SNAX_COUNT(extensions); i++)
        if (strcasecmp(snax_path_extension(look->path), extensions[i]) == 0)
            return true;
    return json_object_get(look->request, "image");
}

static int find_embedded(snax_bytes *file, snax_look *look, unsigned index)
{
    enum { JSON_LENGTH = 12, JSON = 20, CHUNK_HEADER = 8 };
    if (file->len < JSON || !has_signature(*file, "glTF") || load_le32(file->data + JSON_LENGTH) > file->len - JSON)
        return snax_refuse(&look->failure, "unsupported", "is not a GLB, so it embeds no image; leave out `image`");
    size_t json_len = load_le32(file->data + JSON_LENGTH), binary = JSON + json_len + CHUNK_HEADER;
    json_t *root = json_loadb((const char *)file->data + JSON, json_len, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);
    const json_t *number = json_object_get(json_array_get(json_object_get(root, "images"), index), "bufferView");
    const json_t *view = json_array_get(json_object_get(root, "bufferViews"), (size_t)json_integer_value(number));
    size_t offset = (size_t)json_integer_value(json_object_get(view, "byteOffset"));
    size_t len = (size_t)json_integer_value(json_object_get(view, "byteLength"));
    bool is_embedded = number && view && json_integer_value(json_object_get(view, "buffer")) == 0;
    json_decref(root);
    if (!is_embedded)
        return snax_refuse(&look->failure, "not-found", "embeds no image %u; ask for one that it does", index);
    if (binary > file->len || offset > file->len - binary || len > file->len - binary - offset)
        return snax_image_truncated(&look->failure, "GLB");
    *file = (snax_bytes){file->data + binary + offset, len};
    return 0;
}

static int pass_up(snax_look *look, const snax_decoded *decoded, int rc)
{
    return rc < 0 ? snax_failure_keep(&look->failure, rc, decoded->error.code, decoded->error.message) : 0;
}

int snax_viewed_open(snax_viewed *out, snax_look *look, snax_bytes file)
{
    if (json_object_get(look->request, "image") && find_embedded(&file, look, snax_look_number(look, "image", 0)) < 0)
        return look->failure.error;
    const snax_texture_container *container = snax_container_of(file);
    *out = (snax_viewed){.file = file, .is_plain = !container};
    if (container)
        return container->read(&out->texture, &look->failure, file);
    snax_image_outline outline = snax_image_outline_of(file);
    out->bits = outline.bits;
    out->texture = (snax_texture_file){.size = outline.size, .depth = 1, .layers = 1, .faces = 1, .mip_count = 1};
    if (outline.size.width)
        return 0;
    snax_decoded refused; /* only to learn why */
    int rc = pass_up(look, &refused, snax_image_decode(&refused, file));
    snax_decoded_free(&refused);
    return rc;
}

static uint32_t longest_side(const snax_texture_file *texture, unsigned level)
{
    snax_extent size = snax_mips_extent(texture->size, level);
    return size.width > size.height ? size.width : size.height;
}

static unsigned level_of_at_least(const snax_texture_file *texture, unsigned side)
{
    unsigned level = 0;
    while (level + 1 < texture->mip_count && longest_side(texture, level + 1) >= side)
        level++;
    return level;
}

unsigned snax_viewed_level_within(const snax_viewed *viewed, unsigned side)
{
    unsigned level = 0;
    while (level + 1 < viewed->texture.mip_count && longest_side(&viewed->texture, level) > side)
        level++;
    return level;
}

int snax_look_texture(snax_decoded *out, snax_bytes file, unsigned side)
{
    const snax_texture_container *container = snax_container_of(file);
    if (!container)
        return snax_image_decode(out, file);
    snax_texture_file texture;
    *out = (snax_decoded){0};
    int rc = container->read(&texture, &out->error, file);
    return rc < 0 ? rc : snax_texture_unpack(out, file, level_of_at_least(&texture, side), 0);
}

int snax_viewed_decode(snax_decoded *out, snax_look *look, const snax_viewed *viewed, unsigned level, unsigned flags)
{
    *out = (snax_decoded){0};
    if (level >= viewed->texture.mip_count)
        return snax_refuse(&look->failure, "not-found", "has no mip %u; ask for 0 to %u", level,
                           viewed->texture.mip_count - 1);
    return pass_up(look, out,
                   viewed->is_plain ? snax_image_decode(out, viewed->file)
                                    : snax_texture_unpack(out, viewed->file, level, flags | SNAX_UNPACK_ALL_FACES));
}

static void replace(snax_image *image, snax_image with)
{
    free(image->pixels);
    free(image->precise);
    *image = with;
}

static int make_cross(snax_image *image, snax_look *look, unsigned faces)
{
    static const uint8_t places[SNAX_CUBE_FACES][2] = {{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {3, 1}};
    size_t width = image->width, height = image->height / faces, count = 12 * width * height;
    snax_image cross = {4 * image->width, 3 * (uint32_t)height,
                        calloc(count, 4), image->precise ? calloc(count, 4 * sizeof(float)) : NULL,
                        image->radiant,   SNAX_MATTE_NONE};
    bool has_room = cross.pixels && (cross.precise || !image->precise);
    for (size_t y = 0; has_room && y < image->height; y++) {
        const uint8_t *place = places[y / height];
        for (size_t x = 0; x < width; x++)
            snax_image_copy_pixel(&cross, (place[1] * height + y % height) * cross.width + place[0] * width + x, image,
                                  y * width + x);
    }
    replace(image, cross);
    return has_room ? 0 : snax_look_out_of_memory(look);
}

bool snax_viewed_is_color(const snax_viewed *viewed)
{
    return !viewed->texture.states_content || viewed->texture.content == SNAX_CONTENT_COLOR ||
           viewed->texture.faces > 1;
}

static int keep_face(snax_image *image, snax_look *look, unsigned face, unsigned faces)
{
    if (face >= faces)
        return snax_refuse(&look->failure, "not-found", "has no face %u; ask for 0 to %u", face, faces - 1);
    image->height /= faces;
    size_t count = snax_image_pixel_count(image);
    for (size_t i = 0; face > 0 && i < count; i++)
        snax_image_copy_pixel(image, i, image, face * count + i);
    return 0;
}

int snax_viewed_show(snax_decoded *out, snax_look *look, const snax_viewed *viewed, unsigned level)
{
    unsigned faces = viewed->texture.faces;
    int rc = snax_viewed_decode(out, look, viewed, level, 0);
    if (rc < 0 || (rc = pass_up(look, out, snax_image_to_srgb(out))) < 0)
        return rc;
    if (json_object_get(look->request, "face"))
        return keep_face(&out->image, look, snax_look_number(look, "face", 0), faces);
    return faces > 1 ? make_cross(&out->image, look, faces) : 0;
}

int snax_viewed_shrink(snax_image *image, snax_look *look, const snax_viewed *viewed, snax_extent size)
{
    if (size.width == image->width && size.height == image->height)
        return 0;
    snax_mips small;
    bool is_light = image->radiant || (snax_viewed_is_color(viewed) && (viewed->is_plain || !image->precise));
    snax_mips_recipe recipe = {.content = is_light ? SNAX_CONTENT_COLOR : SNAX_CONTENT_DATA, .top = size, .count = 1};
    int rc = snax_mips_make(&small, image, &recipe);
    replace(image, (snax_image){.width = size.width, .height = size.height, .pixels = small.storage});
    return rc < 0 ? snax_look_out_of_memory(look) : 0;
}

int snax_look_texture_picture(snax_look *look)
{
    snax_viewed viewed = {0};
    snax_decoded shown = {0};
    snax_image *image = &shown.image;
    int rc = snax_viewed_open(&viewed, look, look->bytes);
    bool is_cross = viewed.texture.faces > 1 && !json_object_get(look->request, "face");
    unsigned enough = level_of_at_least(&viewed.texture, is_cross ? (look->size + 3) / 4 : look->size);
    if (rc == 0 && (rc = snax_viewed_show(&shown, look, &viewed, snax_look_number(look, "mip", enough))) == 0)
        rc = snax_viewed_shrink(image, look, &viewed,
                                snax_mips_fit((snax_extent){image->width, image->height}, look->size, 1));
    if (rc == 0) {
        if (!snax_viewed_is_color(&viewed))
            snax_image_make_opaque(image);
        size_t len = 0;
        unsigned char *png = snax_png_write_quick(&len, image);
        if (png)
            snax_look_give_picture(look, (snax_bytes){png, len});
        rc = png ? 0 : snax_look_out_of_memory(look);
        free(png);
    }
    snax_decoded_free(&shown);
    return rc;
}
