/* References: snaxd says where the graph puts both ends, and the job records that one needs the other. */
#include "worker/job.h"

#include "lib/path.h"
#include "lib/paths/search.h"
#include "lib/placing.h"

#include <stdlib.h>
#include <string.h>

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* A scene asks where it goes itself once for each of its meshes, so answers are kept. */
static int ask_where(snax_strings *out, snax_job *job, snax_read_kind kind, const snax_placing *placing)
{
    const char *name = snax_placing_encode(&job->arena, placing);
    const char *key = snax_read_key(&job->arena, kind, name);
    const snax_strings *kept = snax_map_get(&job->placed, key);
    if (!kept) {
        snax_answer answer;
        int rc = snax_job_ask(&answer, job, &(snax_ask){.kind = kind, .name = name});
        if (rc < 0 && rc != SNAX_ENOTFOUND)
            return rc;
        snax_map_put(&job->placed, key, snax_arena_copy(&job->arena, &answer.names, sizeof answer.names));
        kept = snax_map_get(&job->placed, key);
    }
    *out = *kept;
    return out->count > SNAX_PLACED_BUILDER ? 0 : SNAX_ENOTFOUND;
}

/* In most graphs one question does for a level's thousand meshes. */
static int place_output(snax_strings *out, snax_job *job, const snax_placing *placing)
{
    snax_placing alike = *placing;
    alike.path = snax_arena_format(&job->arena, "/x.%s", snax_path_extension(placing->path));
    int rc = snax_job_check_name(job, placing->path);
    if (rc < 0)
        return rc;
    rc = *snax_path_extension(placing->path) ? ask_where(out, job, SNAX_READ_PLACE, &alike) : SNAX_ENOTFOUND;
    if (rc == SNAX_ENOTFOUND)
        return ask_where(out, job, SNAX_READ_PLACE, placing);
    if (rc == 0) {
        out->items = snax_arena_copy(&job->arena, out->items, out->count * sizeof *out->items);
        out->items[SNAX_PLACED_PATH] = snax_path_join(&job->arena, out->items[SNAX_PLACED_PATH], placing->path);
    }
    return rc;
}

static int note(snax_job *job, snax_edge edge)
{
    if (!snax_map_add(&job->edges,
                      snax_arena_format(&job->arena, "%s\n%s\n%s\n%zu", edge.from, edge.source, edge.to, edge.input)))
        return 0;
    if (job->record.edges.count == SNAX_MAX_EDGES)
        return snax_job_fail(job, SNAX_EINPUT, "too-many-references",
                             "one job makes more than %d references; split it up", SNAX_MAX_EDGES);
    SNAX_PUSH(&job->arena, job->record.edges, edge);
    return 0;
}

static int place_source(snax_strings *out, snax_job *job, snax_placing *placing, snax_edge *edge, bool declares)
{
    const char *written = placing->path;
    int rc = snax_job_exists(job, written);
    if (rc == SNAX_ENOTFOUND && declares)
        snax_job_warn(job, "broken-reference",
                      "it refers to %s, which is not among the sources; add that, or drop the reference", written);
    if (rc < 0)
        return rc;
    edge->source = placing->path = snax_path_clean(&job->arena, written);
    rc = ask_where(out, job, SNAX_READ_PRODUCT, placing);
    if (rc != SNAX_ENOTFOUND || !declares)
        return rc;
    snax_job_warn(job, "broken-reference", "it refers to %s, which no node of the graph takes; add a node for it",
                  placing->path);
    rc = note(job, *edge); /* so that the source does not count as unused */
    return rc < 0 ? rc : SNAX_ENOTFOUND;
}

static int follow(snax_referent *out, snax_job *job, const snax_reference *reference, bool declares)
{
    *out = (snax_referent){0};
    if (!reference->from || !reference->source == !reference->output || !snax_job_input(job, reference->input))
        return snax_job_fail(job, SNAX_EINPUT, "builder",
                             "the %s builder made a reference without `from`, a valid `input`, and one of `source` and "
                             "`output`; tell its author",
                             job->builder->name);
    snax_placing placing = {or_empty(reference->builder), or_empty(reference->param), or_empty(reference->sibling),
                            reference->source ? reference->source : reference->output};
    snax_strings from;
    snax_strings to;
    int rc = place_output(&from, job, &(snax_placing){"", "", "", reference->from});
    if (rc == SNAX_ENOTFOUND) /* `output` leads it out of the folder, which snaxd reports once it is emitted */
        return 0;
    if (rc < 0)
        return rc;
    snax_edge edge = {snax_arena_strdup(&job->arena, reference->from), "", "",
                      job->current ? job->current : reference->input + 1};
    rc = reference->source ? place_source(&to, job, &placing, &edge, declares) : place_output(&to, job, &placing);
    if (rc < 0)
        return rc;
    if (*to.items[SNAX_PLACED_BUILDER]) {
        edge.to = to.items[SNAX_PLACED_PATH];
        *out = (snax_referent){snax_path_from(&job->arena, from.items[SNAX_PLACED_PATH], edge.to),
                               to.items[SNAX_PLACED_BUILDER],
                               to.count > SNAX_PLACED_VALUE ? to.items[SNAX_PLACED_VALUE] : NULL};
    }
    return declares ? note(job, edge) : 0;
}

int snax_job_refer(snax_referent *out, snax_job *job, const snax_reference *reference)
{
    return follow(out, job, reference, true);
}

int snax_job_predict(snax_referent *out, snax_job *job, const snax_reference *reference)
{
    return follow(out, job, reference, false);
}

static bool has_path(const void *sorted, size_t count, size_t size, const char *path)
{
    return count && bsearch(&path, sorted, count, size, snax_compare_strings);
}

/* Most members of a large group refer to nothing, and one question tells which. */
static bool is_input_without_references(snax_job *job, const char *path)
{
    const snax_order *order = job->order;
    if (job->next_referrer < order->inputs.count && order->inputs.items[job->next_referrer].names.path == path)
        job->next_referrer++;
    else if (!has_path(order->inputs.items, order->inputs.count, sizeof *order->inputs.items, path))
        return false;
    if (!job->has_asked_for_referrers)
        job->knows_referrers = snax_job_ask_for_names(&job->referrers, job, SNAX_READ_REFERRERS, "") == 0;
    job->has_asked_for_referrers = true;
    return job->knows_referrers && !has_path(job->referrers.items, job->referrers.count, sizeof path, path);
}

int snax_job_references(snax_names *out, snax_job *job, const char *path)
{
    *out = (snax_names){0};
    if (job->order->grouped && is_input_without_references(job, path))
        return 0;
    snax_ask ask;
    int rc = snax_job_ask_for_source(&ask, job, path);
    return rc < 0 ? rc : snax_job_ask_for_names(out, job, SNAX_READ_REFERENCES, ask.name);
}

static int name_use(const char **out, snax_job *job, snax_source_use use)
{
    /* A topic is kept under a name that no source can have, so that it surprises only those who ask about it. */
    const char *colon = strchr(use.word, ':');
    if (colon)
        use = (snax_source_use){
            colon + 1, snax_arena_format(&job->arena, "%s/%.*s", use.source, (int)(colon - use.word), use.word)};
    *out = snax_source_use_encode(&job->arena, use);
    if (*use.word && !use.word[strspn(use.word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-")])
        return 0;
    return snax_job_fail(job, SNAX_EINPUT, "builder",
                         "the %s builder named the use \"%s\", which is not one word of letters; tell its author",
                         job->builder->name, use.word);
}

int snax_job_declare_use(snax_job *job, const char *source, const char *use)
{
    snax_ask ask;
    snax_read read = {.kind = SNAX_READ_USED_AS};
    int rc = snax_job_ask_for_source(&ask, job, source);
    if (rc == 0 && (rc = name_use(&read.name, job, (snax_source_use){use, ask.name})) == 0)
        snax_job_note_read(job, &read);
    return rc;
}

int snax_job_uses(snax_names *out, snax_job *job, size_t index, const char *expected)
{
    snax_ask ask;
    const char *name;
    *out = (snax_names){0};
    int rc = snax_job_ask_for_input(&ask, job, index);
    if (rc < 0)
        return rc;
    const char *source = job->order->nameless ? SNAX_INPUT_NAME : snax_job_input(job, index)->source;
    if ((rc = name_use(&name, job, (snax_source_use){expected, source})) == 0)
        rc = snax_job_ask_for_names(out, job, SNAX_READ_USES, name);
    return rc == SNAX_ENOTFOUND ? 0 : rc;
}

int snax_job_place(const char **out, snax_job *job, const char *name)
{
    snax_strings place;
    int rc = place_output(&place, job, &(snax_placing){"", "", "", name});
    *out = rc == 0 ? place.items[SNAX_PLACED_PATH] : NULL;
    return rc;
}

int snax_job_refer_to_found(snax_job *job, const char *from, const snax_sought *found)
{
    if (!from || !found->source || snax_name_fault(found->source))
        return snax_job_fail(job, SNAX_EINPUT, "builder",
                             "the %s builder made a reference without `from` and a source; tell its author",
                             job->builder->name);
    return note(job, (snax_edge){snax_arena_strdup(&job->arena, from), snax_arena_strdup(&job->arena, found->source),
                                 snax_arena_strdup(&job->arena, or_empty(found->published)),
                                 job->current ? job->current : 1});
}

/* Whether it could be a file's. The empty path is asked in the place of any other, and names nothing. */
static bool is_askable(const char *path)
{
    for (const char *c = path; *c; c++)
        if ((unsigned char)*c < ' ')
            return false;
    return *path != '/' && snax_path_is_clean(snax_path_name(path));
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static int seek_batch(snax_sought *out, snax_job *job, snax_names paths, snax_names folders)
{
    snax_names answer;
    int rc = snax_job_ask_for_names(&answer, job, SNAX_READ_SEARCH, snax_search_encode(&job->arena, folders, paths));
    for (size_t i = 0, at = 0; i < paths.count; i++) {
        const char *head = at < answer.count ? answer.items[at++] : "0";
        out[i] = (snax_sought){.finding = (snax_finding)(*head - '0')};
        if (!head[1])
            continue;
        out[i].folder = strtoul(head + 1, NULL, 10);
        out[i].source = answer.items[at];
        out[i].published = or_null(answer.items[at + 1]);
        out[i].rival = or_null(answer.items[at + 2]);
        at += SNAX_FOUND_DETAILS;
    }
    return rc == SNAX_ENOTFOUND ? 0 : rc;
}

/* A read of one path lets `snax why` say which changed. A read of many spares round trips. */
int snax_job_seek(snax_sought *out, snax_job *job, snax_names paths, snax_names folders)
{
    enum { USUAL_READS = 8, MAX_BATCH = 1024 };
    snax_strings clean = {0};
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = snax_path_clean(&job->arena, folders.items[i]);
        SNAX_PUSH(&job->arena, clean, folder && (!*folder || !snax_name_fault(folder)) ? folder : "..");
    }
    size_t size = paths.count / USUAL_READS < MAX_BATCH ? paths.count / USUAL_READS + 1 : MAX_BATCH;
    const char *batch[MAX_BATCH];
    int rc = 0;
    for (size_t done = 0, count; rc == 0 && done < paths.count; done += count) {
        for (count = 0; count < size && done + count < paths.count; count++)
            batch[count] = clean.count && is_askable(paths.items[done + count]) ? paths.items[done + count] : "";
        rc = seek_batch(out + done, job, (snax_names){batch, count}, (snax_names){clean.items, clean.count});
    }
    return rc;
}
