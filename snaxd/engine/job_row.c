#include "engine/job_row.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MARK_BYTES = 7 };

snax_bytes snax_taken_encode(snax_arena *arena, const char *input, const snax_file *files, size_t count)
{
    snax_buffer packed = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t mark = 0;
        for (size_t at = 0; at < MARK_BYTES; at++)
            mark = mark << 8 | files[i].content.hash.bytes[at];
        snax_put_text(&packed, strcmp(files[i].path, input) == 0 ? NULL : files[i].path);
        snax_put_number(&packed, mark);
        snax_put_number(&packed, files[i].content.size);
    }
    snax_bytes bytes = {snax_arena_copy(arena, packed.data, packed.len), packed.len};
    snax_buffer_free(&packed);
    return bytes;
}

snax_taken_files snax_taken_decode(snax_arena *arena, const snax_job_row *row)
{
    snax_taken_files files = {0};
    snax_reader reader = {.rest = row->taken};
    while (reader.rest.len && !reader.broken) {
        const char *path = snax_get_optional_text(&reader);
        snax_taken file = {.path = path ? path : row->input, .mark = snax_get_number(&reader)};
        file.size = snax_get_number(&reader);
        SNAX_PUSH(arena, files, file);
    }
    return files;
}

snax_record snax_job_row_record(snax_arena *arena, const snax_job_row *row)
{
    snax_record record;
    return snax_record_get(&record, arena, row->record, UINT_MAX) ? record : (snax_record){0};
}

json_t *snax_job_row_params(snax_arena *arena, const snax_job_row *row)
{
    json_t *values = json_object();
    char *rest = snax_arena_strdup(arena, row->params);
    for (const char *name; (name = strsep(&rest, "=")) && rest;) {
        size_t length = strtoull(rest, &rest, 10);
        if (*rest++ != ':' || strnlen(rest, length + 1) <= length)
            break;
        rest[length] = '\0';
        json_object_set_new(values, name, snax_json_text(rest));
        rest += length + 1;
    }
    return values;
}

json_t *snax_job_row_recipe(snax_arena *arena, snax_store *store, const snax_job_row *row)
{
    const char *recipe = snax_recipe_get(arena, store, &row->code);
    return recipe ? json_loads(recipe, 0, NULL) : NULL;
}
