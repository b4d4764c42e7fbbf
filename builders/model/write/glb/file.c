/* The container: a header, a JSON chunk and a binary chunk, as in section 4 of the glTF 2.0 specification. */
#include "common/array.h"
#include "common/bytes.h"
#include "model/write/glb/writer.h"

#include "model/scene/properties.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are written as they lie in memory");

enum { HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8, GLTF_VERSION = 2 };
enum { LEADING_PIECES = 4, SMALL_PIECE = 4 << 10, SPARE_SIZE = 60 << 10 };

static void start_binary(snax_glb *glb)
{
    glb->pieces = NULL;
    glb->piece_count = glb->length = 0;
    for (size_t i = 0; i < LEADING_PIECES; i++)
        glb->lacks_memory |= !SNAX_APPEND(glb->job, glb->pieces, glb->piece_count);
}

snax_bytes *snax_glb_take_binary(size_t *count, snax_glb *glb)
{
    snax_bytes *pieces = glb->pieces;
    *count = glb->piece_count;
    start_binary(glb);
    return pieces;
}

int snax_glb_open(snax_glb *out, snax_job *job, snax_model_scene *scene)
{
    *out = (snax_glb){.job = job, .scene = scene, .known = json_object()};
    out->root = json_pack("{s{ssss}}", "asset", "version", "2.0", "generator", "SNAX");
    start_binary(out);
    return out->root && out->known && !out->lacks_memory ? 0 : snax_model_fail_memory(job);
}

void snax_glb_close(snax_glb *glb)
{
    json_decref(glb->root);
    json_decref(glb->known);
    json_decref(glb->geometries);
}

/* ---- JSON ---- */

json_t *snax_glb_index(size_t index)
{
    return json_integer((json_int_t)index);
}

json_t *snax_glb_number(double number)
{
    return snax_model_number_json(number);
}

json_t *snax_glb_numbers(const float *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(list, snax_glb_number(numbers[i])) < 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

json_t *snax_glb_named(const char *name)
{
    return *name ? json_pack("{ss}", "name", name) : json_object();
}

void snax_glb_set(snax_glb *glb, json_t *object, const char *key, json_t *value)
{
    glb->lacks_memory |= json_object_set_new(object, key, value) < 0;
}

void snax_glb_set_properties(snax_glb *glb, json_t *object, snax_model_properties list)
{
    if (list.count > 0)
        snax_glb_set(glb, object, "extras", snax_model_properties_json(list));
}

static json_t *member(snax_glb *glb, json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        snax_glb_set(glb, object, key, make());
    return json_object_get(object, key);
}

size_t snax_glb_add(snax_glb *glb, json_t *object, const char *list, json_t *value)
{
    json_t *items = member(glb, object, list, json_array);
    size_t index = json_array_size(items);
    glb->lacks_memory |= json_array_append_new(items, value) < 0;
    return index;
}

json_t *snax_glb_take_list(json_t *holder, const char *list)
{
    json_t *items = json_incref(json_object_get(holder, list));
    json_object_del(holder, list);
    return items;
}

void snax_glb_declare(snax_glb *glb, const char *list, const char *name)
{
    size_t index;
    if (!snax_glb_recall(&index, glb, list, name, strlen(name)))
        snax_glb_remember(glb, list, name, strlen(name), snax_glb_add(glb, glb->root, list, json_string(name)));
}

json_t *snax_glb_extension(snax_glb *glb, json_t *object, const char *name)
{
    snax_glb_declare(glb, "extensionsUsed", name);
    return member(glb, member(glb, object, "extensions", json_object), name, json_object);
}

bool snax_glb_recall(size_t *out, const snax_glb *glb, const char *topic, const void *key, size_t size)
{
    const json_t *index = json_object_getn(json_object_get(glb->known, topic), key, size);
    *out = (size_t)json_integer_value(index);
    return index != NULL;
}

void snax_glb_remember(snax_glb *glb, const char *topic, const void *key, size_t size, size_t index)
{
    json_t *indices = member(glb, glb->known, topic, json_object);
    glb->lacks_memory |= json_object_setn_new_nocheck(indices, key, size, snax_glb_index(index)) < 0;
}

/* ---- The binary chunk ---- */

static size_t padded(size_t size)
{
    return (size + 3) / 4 * 4;
}

static unsigned char *room_for(snax_glb *glb, size_t size)
{
    if (size >= SMALL_PIECE)
        return snax_job_alloc(glb->job, size, 1);
    if (!glb->spare || size > (size_t)(glb->spare_end - glb->spare)) {
        if (!(glb->spare = snax_job_alloc(glb->job, SPARE_SIZE, 1)))
            return NULL;
        glb->spare_end = glb->spare + SPARE_SIZE;
    }
    glb->spare += size;
    return glb->spare - size;
}

/* Small pieces are copied in any case, so that they run together into few writes. */
static void put(snax_glb *glb, const void *data, size_t size, bool lasts)
{
    if (size == 0)
        return;
    glb->length += size;
    if (!lasts || size < SMALL_PIECE) {
        unsigned char *copy = room_for(glb, size);
        glb->lacks_memory |= !copy;
        data = copy ? memcpy(copy, data, size) : data;
    }
    snax_bytes *last = &glb->pieces[glb->piece_count - 1];
    if (last->data && last->data + last->len == data)
        last->len += size;
    else
        glb->lacks_memory |= SNAX_ADD(glb->job, glb->pieces, glb->piece_count, (snax_bytes){data, size}) < 0;
}

static void pad(snax_glb *glb)
{
    put(glb, "\0\0\0", padded(glb->length) - glb->length, true);
}

static size_t latest_view(const snax_glb *glb)
{
    return json_array_size(json_object_get(glb->root, "bufferViews")) - 1;
}

size_t snax_glb_start_view(snax_glb *glb, snax_glb_target target, size_t stride)
{
    pad(glb);
    glb->view_start = glb->length;
    json_t *view = json_pack("{siso}", "buffer", 0, "byteOffset", snax_glb_index(glb->length));
    if (target != SNAX_GLB_OTHER)
        snax_glb_set(glb, view, "target", json_integer(target));
    if (stride > 0)
        snax_glb_set(glb, view, "byteStride", snax_glb_index(stride));
    return snax_glb_add(glb, glb->root, "bufferViews", view);
}

static size_t extend_view(snax_glb *glb, const void *data, size_t size, bool lasts)
{
    size_t offset = glb->length - glb->view_start;
    put(glb, data, size, lasts);
    json_t *view = json_array_get(json_object_get(glb->root, "bufferViews"), latest_view(glb));
    snax_glb_set(glb, view, "byteLength", snax_glb_index(offset + size));
    return offset;
}

size_t snax_glb_append(snax_glb *glb, const void *data, size_t size)
{
    return extend_view(glb, data, size, false);
}

size_t snax_glb_lend(snax_glb *glb, const void *data, size_t size)
{
    return extend_view(glb, data, size, true);
}

const char *snax_glb_type(size_t components)
{
    static const char *const TYPES[] = {
        [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [9] = "MAT3", [16] = "MAT4"};
    return TYPES[components];
}

size_t snax_glb_accessor(snax_glb *glb, size_t offset, snax_glb_component component, size_t components, size_t count)
{
    json_t *accessor = json_pack("{sosissso}", "bufferView", snax_glb_index(latest_view(glb)), "componentType",
                                 (int)component, "type", snax_glb_type(components), "count", snax_glb_index(count));
    if (offset > 0)
        snax_glb_set(glb, accessor, "byteOffset", snax_glb_index(offset));
    return snax_glb_add(glb, glb->root, "accessors", accessor);
}

void snax_glb_bound(snax_glb *glb, size_t accessor, const float *values, size_t components, size_t stride, size_t count)
{
    json_t *object = json_array_get(json_object_get(glb->root, "accessors"), accessor);
    for (size_t c = 0; c < components; c++) {
        float min = values[c], max = values[c];
        for (size_t i = 1; i < count; i++) {
            min = values[i * stride + c] < min ? values[i * stride + c] : min;
            max = values[i * stride + c] > max ? values[i * stride + c] : max;
        }
        snax_glb_add(glb, object, "min", snax_glb_number(min));
        snax_glb_add(glb, object, "max", snax_glb_number(max));
    }
}

/* ---- The whole ---- */

static int emit_chunks(const snax_glb *glb, const char *name, const char *text)
{
    size_t length = strlen(text), binary = glb->length > 0 ? CHUNK_HEADER_SIZE + glb->length : 0;
    size_t size = HEADER_SIZE + CHUNK_HEADER_SIZE + padded(length) + binary;
    if (size > UINT32_MAX)
        return snax_job_fail(glb->job, SNAX_EINPUT, "too-large",
                             "comes to more than the 4 GB that a GLB can hold; split it, or shrink its textures");
    const uint32_t header[] = {load_le32((const unsigned char *)"glTF"), GLTF_VERSION, (uint32_t)size,
                               (uint32_t)padded(length), load_le32((const unsigned char *)"JSON")};
    const uint32_t binary_header[] = {(uint32_t)glb->length, load_le32((const unsigned char *)"BIN")};
    glb->pieces[0] = (snax_bytes){(const void *)header, sizeof header};
    glb->pieces[1] = (snax_bytes){(const void *)text, length};
    glb->pieces[2] = (snax_bytes){(const void *)"   ", padded(length) - length};
    glb->pieces[3] = (snax_bytes){(const void *)binary_header, binary > 0 ? sizeof binary_header : 0};
    return snax_job_emit_pieces(glb->job, name, glb->pieces, glb->piece_count);
}

int snax_glb_emit(snax_glb *glb, const char *name)
{
    if (glb->length > 0)
        glb->lacks_memory |= json_array_insert_new(member(glb, glb->root, "buffers", json_array), 0,
                                                   json_pack("{so}", "byteLength", snax_glb_index(glb->length))) < 0;
    pad(glb);
    if (glb->lacks_memory)
        return snax_model_fail_memory(glb->job);
    snax_buffer text = snax_glb_text(glb->root, glb->digits);
    int rc = emit_chunks(glb, name, text.data);
    snax_buffer_free(&text);
    return rc;
}
