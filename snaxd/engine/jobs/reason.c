#include "engine/jobs/reason.h"

#include <stdlib.h>
#include <string.h>

static const char MODE_CHANGE[] = "changed its executable bit";

/* Twin nodes may give one input to one builder. */
typedef struct twin {
    const snax_job_row *job;
    const struct twin *next;
} twin;

static char *name_of(const snax_job_row *job)
{
    return snax_format("%s\n%s", job->builder, job->input);
}

void snax_previous_load(snax_map *out, snax_arena *arena, snax_store *store, int64_t unit)
{
    snax_job_rows jobs = snax_unit_jobs(arena, store, unit);
    SNAX_EACH (job, jobs) {
        char *name = name_of(job);
        twin first = {job, snax_map_get(out, name)};
        snax_map_put(out, name, snax_arena_copy(arena, &first, sizeof first));
        free(name);
    }
}

const snax_job_row *snax_previous_find(const snax_map *previous, const snax_job_row *job)
{
    if (snax_map_count(previous) == 0)
        return NULL;
    char *name = name_of(job);
    const snax_job_row *best = NULL;
    for (const twin *candidate = snax_map_get(previous, name); candidate; candidate = candidate->next) {
        const snax_job_row *row = candidate->job;
        if (!best || snax_job_rows_share_key(row, job) ||
            (snax_hash_equal(&row->code, &job->code) && !snax_hash_equal(&best->code, &job->code)))
            best = row;
    }
    free(name);
    return best;
}

bool snax_job_rows_share_key(const snax_job_row *a, const snax_job_row *b)
{
    return snax_hash_equal(&a->code, &b->code) && snax_hash_equal(&a->inputs, &b->inputs) &&
           strcmp(a->params, b->params) == 0;
}

const char *snax_reason_for_key(snax_arena *arena, const snax_job_row *before, const snax_job_row *now)
{
    if (!before)
        return "new";
    if (!snax_hash_equal(&before->inputs, &now->inputs))
        return "input changed";
    if (!snax_hash_equal(&before->code, &now->code))
        return "builder, version or command changed";
    const char *line = now->params;
    for (size_t at = 0; now->params[at] && now->params[at] == before->params[at]; at++)
        if (now->params[at] == '\n')
            line = now->params + at + 1;
    return snax_arena_format(arena, "parameter %.*s changed", (int)strcspn(line, "="), line);
}

static const char *change_of(const snax_hash *before, const snax_hash *now)
{
    if (snax_hash_is_zero(before))
        return "appeared";
    if (snax_taken_differ_in_mode(snax_taken_mark(before), snax_taken_mark(now)))
        return MODE_CHANGE;
    return snax_hash_is_zero(now) ? "is gone" : "changed";
}

void snax_explain_read(snax_explanation *out, snax_arena *arena, const snax_read *read, const snax_hash *now)
{
    out->reason = snax_arena_format(arena, "%s %s", snax_read_describe(arena, read), change_of(&read->seen, now));
    out->read = read;
    out->seen = *now;
}

/* Takes over from and to. All but kind may be NULL. */
static void add(json_t *list, const char *kind, const char *name, const char *change, json_t *from, json_t *to)
{
    json_array_append_new(list, json_pack("{ssso*ss*so*so*}", "kind", kind, "name", name ? snax_json_text(name) : NULL,
                                          "change", change, "from", from, "to", to));
}

static bool is_same_input(const snax_taken *a, const snax_taken *b)
{
    return a->mark == b->mark && strcmp(a->path, b->path) == 0;
}

/* Most of a large group is as it was. */
static void drop_equal_ends(snax_taken_files *a, snax_taken_files *b)
{
    while (a->count && b->count && is_same_input(a->items, b->items))
        a->items++, b->items++, a->count--, b->count--;
    while (a->count && b->count && is_same_input(&a->items[a->count - 1], &b->items[b->count - 1]))
        a->count--, b->count--;
}

static void compare_inputs(json_t *list, snax_arena *arena, const snax_job_row *before, const snax_job_row *now)
{
    snax_taken_files were = snax_taken_decode(arena, before);
    snax_taken_files are = snax_taken_decode(arena, now);
    size_t listed = json_array_size(list);
    snax_map old = {0};
    bool had_some = were.count > 0;
    drop_equal_ends(&were, &are);
    SNAX_EACH (file, were)
        snax_map_put(&old, file->path, file);
    for (size_t i = 0; had_some && i < are.count; i++) {
        const snax_taken *file = &are.items[i];
        const snax_taken *was = snax_map_get(&old, file->path);
        if (was && snax_taken_differ_in_mode(was->mark, file->mark))
            add(list, "input", file->path, MODE_CHANGE, NULL, NULL);
        else if (!was || was->mark != file->mark)
            add(list, "input", file->path, was ? "changed" : "appeared",
                was ? json_integer((json_int_t)was->size) : NULL, json_integer((json_int_t)file->size));
        snax_map_put(&old, file->path, NULL);
    }
    SNAX_EACH (file, were)
        if (snax_map_get(&old, file->path))
            add(list, "input", file->path, "is gone", json_integer((json_int_t)file->size), NULL);
    if (json_array_size(list) == listed)
        add(list, "input", now->input, had_some ? "has another origin" : "changed", NULL, NULL);
    snax_map_free(&old);
}

static void compare_params(json_t *list, snax_arena *arena, const snax_job_row *before, const snax_job_row *now)
{
    json_t *were = snax_job_row_params(arena, before);
    json_t *are = snax_job_row_params(arena, now);
    const char *name;
    json_t *value;
    json_object_foreach (are, name, value) {
        json_t *was = json_object_get(were, name);
        if (was && !json_equal(was, value))
            add(list, "parameter", name, "changed", json_incref(was), json_incref(value));
    }
    json_decref(were);
    json_decref(are);
}

static void compare_code(json_t *list, snax_arena *arena, snax_store *store, const snax_job_row *before,
                         const snax_job_row *now)
{
    static const char *const parts[] = {"builder", "version", "settings"};
    json_t *was = snax_job_row_recipe(arena, store, before);
    json_t *is = snax_job_row_recipe(arena, store, now);
    size_t listed = json_array_size(list);
    for (size_t i = 0; was && is && i < SNAX_COUNT(parts); i++) {
        json_t *from = json_object_get(was, parts[i]);
        json_t *to = json_object_get(is, parts[i]);
        if (!json_equal(from, to))
            add(list, parts[i], NULL, "changed", json_incref(from), json_incref(to));
    }
    if (json_array_size(list) == listed)
        add(list, "code", NULL, "changed", NULL, NULL);
    json_decref(was);
    json_decref(is);
}

/* The new record says what each read sees now, which spares hashing anything for this. */
static void compare_reads(json_t *list, snax_arena *arena, const snax_job_row *before, const snax_job_row *now,
                          const snax_explanation *explanation)
{
    snax_record was = snax_job_row_record(arena, before);
    snax_record is = snax_job_row_record(arena, now);
    snax_map seen = {0};
    snax_map said = {0};
    for (size_t i = 0; i < json_array_size(list); i++) /* a job may read its input by name too */
        if (strcmp(snax_json_string(json_array_get(list, i), "kind"), "input") == 0)
            snax_map_add(&said, snax_json_string(json_array_get(list, i), "name"));
    SNAX_EACH (read, is.reads)
        snax_map_put(&seen, snax_read_key(arena, read->kind, read->name), &read->seen);
    if (explanation->read)
        snax_map_put(&seen, snax_read_key(arena, explanation->read->kind, explanation->read->name),
                     snax_arena_copy(arena, &explanation->seen, sizeof(snax_hash)));
    SNAX_EACH (read, was.reads) {
        const snax_hash *sees = snax_map_get(&seen, snax_read_key(arena, read->kind, read->name));
        if (!sees || snax_hash_equal(sees, &read->seen))
            continue;
        const char *name = snax_read_describe(arena, read);
        if (snax_map_add(&said, name))
            add(list, "read", name, change_of(&read->seen, sees), NULL, NULL);
    }
    snax_map_free(&seen);
    snax_map_free(&said);
}

const char *snax_differences(snax_arena *arena, snax_store *store, const snax_job_row *before, const snax_job_row *now,
                             const snax_explanation *explanation)
{
    if (!before && !explanation->full && !explanation->troubled)
        return NULL;
    json_t *list = json_array();
    if (explanation->full)
        add(list, "full", NULL, NULL, NULL, NULL);
    if (explanation->lost)
        add(list, "lost", NULL, NULL, NULL, NULL);
    if (before && !snax_hash_equal(&before->inputs, &now->inputs))
        compare_inputs(list, arena, before, now);
    if (before && strcmp(before->params, now->params) != 0)
        compare_params(list, arena, before, now);
    if (before && !snax_hash_equal(&before->code, &now->code))
        compare_code(list, arena, store, before, now);
    if (before)
        compare_reads(list, arena, before, now, explanation);
    if (before ? before->failed && !json_array_size(list) : explanation->troubled)
        add(list, "retry", NULL, NULL, NULL, NULL);
    return snax_json_dump(arena, list);
}
