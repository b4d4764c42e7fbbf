#include "lib/json.h"

#include "lib/files.h"
#include "lib/text.h"

#include <string.h>

json_t *snax_json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *value = json_string(text);
    if (!value) {
        snax_arena scratch = {0};
        value = json_string(snax_text_repair(&scratch, text, strlen(text)));
        snax_arena_free(&scratch);
    }
    return value;
}

json_t *snax_json_path(const char *path)
{
    if (!path || snax_text_is_utf8(path, strlen(path)))
        return snax_json_text(path);
    json_t *bytes = json_array();
    for (const char *c = path; *c; c++)
        json_array_append_new(bytes, json_integer((unsigned char)*c));
    return bytes;
}

char *snax_json_to_path(snax_arena *arena, const json_t *value)
{
    if (!json_is_array(value))
        return snax_arena_strdup(arena, json_string_value(value));
    char *path = snax_arena_alloc(arena, json_array_size(value) + 1);
    for (size_t i = 0; i < json_array_size(value); i++)
        path[i] = (char)json_integer_value(json_array_get(value, i));
    return path;
}

const char *snax_json_string(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int add_chunk(const char *chunk, size_t size, void *lines)
{
    snax_buffer_add(lines, chunk, size);
    return 0;
}

char *snax_json_dump(snax_arena *arena, json_t *value)
{
    snax_buffer text = {0};
    json_dump_callback(value, add_chunk, &text, JSON_COMPACT | SNAX_JSON_DIGITS);
    char *copy = snax_arena_strdup(arena, snax_buffer_text(&text));
    snax_buffer_free(&text);
    json_decref(value);
    return copy;
}

void snax_json_add_text(snax_buffer *out, const char *text)
{
    snax_json_add_string(out, text, strlen(text));
}

void snax_json_add_string(snax_buffer *out, const char *text, size_t length)
{
    size_t plain = 0;
    while (plain < length && text[plain] >= ' ' && text[plain] <= '~' && text[plain] != '"' && text[plain] != '\\')
        plain++;
    if (plain < length) {
        json_t *value = json_stringn(text, length);
        value = value ? value : snax_json_text(text);
        json_dump_callback(value, add_chunk, out, JSON_ENCODE_ANY);
        json_decref(value);
    } else {
        snax_buffer_add_text(out, "\"");
        snax_buffer_add(out, text, plain);
        snax_buffer_add_text(out, "\"");
    }
}

void snax_json_add_line(snax_buffer *lines, const json_t *value)
{
    json_dump_callback(value, add_chunk, lines, JSON_COMPACT | SNAX_JSON_DIGITS);
    snax_buffer_add_text(lines, "\n");
}

int snax_json_write_line(int fd, const json_t *value)
{
    snax_buffer line = {0};
    snax_json_add_line(&line, value);
    int rc = snax_write_all(fd, line.data, line.len);
    snax_buffer_free(&line);
    return rc;
}
