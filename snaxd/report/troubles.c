#include "report/troubles.h"

#include "report/blame.h"
#include "report/report.h"

#include <string.h>

enum { MAX_CAUSES = 50 };

/* A blocked unit names only those next to it, as what blocks these can change without it being checked again. */
typedef struct {
    SNAX_ARRAY(const snax_problem_row *) failures; /* its own, and once it is followed, those behind it */
    const char *causes;                            /* until it is followed */
} troubled_unit;

static troubled_unit *unit_of(snax_troubles *self, const char *id)
{
    troubled_unit *unit = snax_map_get(&self->units, id);
    if (!unit)
        snax_map_put(&self->units, id, unit = snax_arena_alloc(&self->arena, sizeof *unit));
    return unit;
}

static const char *id_of(snax_troubles *self, const snax_problem_row *row)
{
    return snax_arena_format(&self->arena, "%lld", (long long)row->unit);
}

static void add_failure(snax_troubles *self, troubled_unit *unit, const snax_problem_row *failure)
{
    bool wanted = unit->failures.count < MAX_CAUSES;
    SNAX_EACH (known, unit->failures)
        wanted = wanted && strcmp((*known)->problem.source, failure->problem.source) != 0;
    if (wanted)
        SNAX_PUSH(&self->arena, unit->failures, failure);
}

static void index_units(snax_troubles *self)
{
    snax_problem_rows rows = snax_history_problem_rows(&self->arena, self->store);
    SNAX_EACH (row, rows) {
        if (row->problem.kind == SNAX_FAILURE)
            add_failure(self, unit_of(self, id_of(self, row)), row);
        else if (row->causes)
            unit_of(self, id_of(self, row))->causes = row->causes;
    }
    self->indexed = true;
}

static const troubled_unit *follow(snax_troubles *self, const char *id)
{
    troubled_unit *unit = unit_of(self, id);
    char *rest = snax_arena_strdup(&self->arena, unit->causes);
    unit->causes = NULL;
    for (const char *next; unit->failures.count < MAX_CAUSES && (next = strsep(&rest, " "));) {
        const troubled_unit *cause = follow(self, next);
        for (size_t i = 0; i < cause->failures.count; i++)
            add_failure(self, unit, cause->failures.items[i]);
    }
    return unit;
}

static json_t *causes_of(snax_troubles *self, const snax_problem_row *blocked)
{
    json_t *list = json_array();
    if (!self->indexed)
        index_units(self);
    const troubled_unit *unit = follow(self, id_of(self, blocked));
    SNAX_EACH (failure, unit->failures)
        json_array_append_new(list, json_pack("{sososo}", "source", snax_json_text((*failure)->problem.source),
                                              "builder", snax_json_text((*failure)->problem.builder), "code",
                                              snax_json_text((*failure)->problem.code)));
    return list;
}

json_t *snax_troubles_describe(snax_troubles *troubles, const snax_problem_row *row)
{
    json_t *problem = snax_report_problem(&row->problem);
    if (row->problem.kind == SNAX_FAILURE)
        json_object_set_new(problem, "broke", snax_blame_of(troubles->store, row));
    else if (row->problem.kind == SNAX_BLOCKED)
        json_object_set_new(problem, "causes", causes_of(troubles, row));
    return problem;
}

void snax_troubles_free(snax_troubles *troubles)
{
    snax_map_free(&troubles->units);
    snax_arena_free(&troubles->arena);
}

void snax_troubles_report(json_t *object, snax_store *store, const snax_problem_rows *rows)
{
    snax_troubles troubles = {.store = store};
    for (size_t kind = 0; kind < SNAX_PROBLEM_KINDS; kind++) {
        json_t *list = json_array();
        SNAX_EACH (row, *rows)
            if (row->problem.kind == kind)
                json_array_append_new(list, kind == SNAX_STALE ? snax_json_text(row->problem.source)
                                                               : snax_troubles_describe(&troubles, row));
        json_object_set_new(object, snax_problem_kind_names[kind], list);
    }
    snax_troubles_free(&troubles);
}
