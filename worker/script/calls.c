#include "worker/script/calls.h"

#include <stdlib.h>
#include <string.h>

static size_t number_at(const snax_script_call *call, size_t index)
{
    return strtoull(call->args[index], NULL, 10);
}

static void give(snax_script_call *call, const char *text)
{
    SNAX_PUSH(call->job->lent, call->reply.fields, text ? text : "");
}

static int give_names(snax_script_call *call, int (*ask)(snax_names *, snax_job *, const char *))
{
    snax_names names;
    int rc = ask(&names, call->job, call->args[0]);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        give(call, names.items[i]);
    return rc;
}

static int give_text(snax_script_call *call, int (*ask)(const char **, snax_job *, const char *))
{
    const char *text = NULL;
    int rc = ask(&text, call->job, call->args[0]);
    give(call, text);
    return rc == 0 && !text ? SNAX_ENOTFOUND : rc;
}

static int read_input(snax_script_call *call)
{
    return snax_job_read_input(&call->reply.data, call->job, number_at(call, 0));
}

static int concern(snax_script_call *call)
{
    size_t input = number_at(call, 0);
    call->job->current = input <= snax_job_input_count(call->job) ? input : 0;
    return 0;
}

static int get_variable(snax_script_call *call)
{
    return give_text(call, snax_job_getenv);
}

static int read_source(snax_script_call *call)
{
    return snax_job_read(&call->reply.data, call->job, call->args[0]);
}

static int exists(snax_script_call *call)
{
    return snax_job_exists(call->job, call->args[0]);
}

static int list(snax_script_call *call)
{
    return give_names(call, snax_job_list);
}

static int find(snax_script_call *call)
{
    return give_names(call, snax_job_find);
}

static int find_nearest(snax_script_call *call)
{
    snax_names names;
    int rc = snax_job_find_nearest(&names, call->job, call->args[0], call->args[1]);
    for (size_t i = 0; i < names.count; i++)
        give(call, names.items[i]);
    return rc;
}

static int references(snax_script_call *call)
{
    return give_names(call, snax_job_references);
}

static int give_referent(snax_script_call *call, int (*ask)(snax_referent *, snax_job *, const snax_reference *))
{
    const char *const *args = call->args;
    snax_reference reference = {
        .from = args[0], .sibling = args[3], .builder = args[4], .param = args[5], .input = number_at(call, 6)};
    *(strcmp(args[1], "source") == 0 ? &reference.source : &reference.output) = args[2];
    snax_referent referent;
    int rc = ask(&referent, call->job, &reference);
    give(call, referent.path);
    give(call, referent.builder);
    if (referent.value)
        give(call, referent.value);
    return rc;
}

static int refer(snax_script_call *call)
{
    return give_referent(call, snax_job_refer);
}

/* For an output that has no name yet. The reference is declared, and warned of, once it has. */
static int locate(snax_script_call *call)
{
    return give_referent(call, snax_job_predict);
}

/* How many paths there are, those, and the folders. */
static int seek(snax_script_call *call)
{
    size_t words = call->count - 1;
    size_t count = number_at(call, 0) < words ? number_at(call, 0) : words;
    snax_sought *found = snax_job_alloc(call->job, count, sizeof *found);
    int rc = found ? snax_job_seek(found, call->job, (snax_names){call->args + 1, count},
                                   (snax_names){call->args + 1 + count, words - count})
                   : SNAX_ENOMEM;
    for (size_t i = 0; rc == 0 && i < count; i++) {
        give(call, snax_job_format(call->job, "%d", found[i].finding));
        give(call, snax_job_format(call->job, "%zu", found[i].folder));
        give(call, found[i].source);
        give(call, found[i].rival);
        give(call, found[i].published);
    }
    return rc;
}

static int refer_to_found(snax_script_call *call)
{
    return snax_job_refer_to_found(call->job, call->args[0],
                                   &(snax_sought){.source = call->args[1], .published = call->args[2]});
}

static int declare_use(snax_script_call *call)
{
    return snax_job_declare_use(call->job, call->args[0], call->args[1]);
}

static int uses(snax_script_call *call)
{
    snax_names names;
    int rc = snax_job_uses(&names, call->job, number_at(call, 0), call->args[1]);
    for (size_t i = 0; i < names.count; i++)
        give(call, names.items[i]);
    return rc;
}

static int place(snax_script_call *call)
{
    return give_text(call, snax_job_place);
}

static int emit_edited(snax_script_call *call)
{
    return snax_job_emit_edited(call->job, call->args[0], call->data, number_at(call, 1));
}

static int emit(snax_script_call *call)
{
    return snax_job_emit(call->job, call->args[0], call->data);
}

static int emit_input(snax_script_call *call)
{
    return snax_job_emit_input(call->job, call->args[0], number_at(call, 1));
}

/* A script's key is any text. */
static snax_key key_in(const snax_script_call *call, size_t index)
{
    return snax_job_key(&(snax_bytes){(const unsigned char *)call->args[index], strlen(call->args[index])}, 1);
}

static int give_key(snax_script_call *call, snax_key key)
{
    call->reply.data = (snax_bytes){snax_arena_copy(call->job->lent, &key, sizeof key), sizeof key};
    return 0;
}

static int input_key(snax_script_call *call)
{
    return give_key(call, snax_job_input_key(call->job, number_at(call, 0)));
}

static int source_key(snax_script_call *call)
{
    snax_key key;
    int rc = snax_job_source_key(&key, call->job, call->args[0]);
    return rc < 0 ? rc : give_key(call, key);
}

static int keep(snax_script_call *call)
{
    snax_job_keep(call->job, key_in(call, 0), call->data);
    return 0;
}

static int keep_output(snax_script_call *call)
{
    snax_job_keep_output(call->job, key_in(call, 0));
    return 0;
}

/* The name, then each piece's size and key. */
static int emit_parts(snax_script_call *call)
{
    size_t count = (call->count - 1) / 2;
    snax_bytes rest = call->data;
    snax_bytes *pieces = snax_arena_alloc(call->job->lent, count * sizeof *pieces);
    snax_key *keys = snax_arena_alloc(call->job->lent, count * sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        size_t size = number_at(call, 1 + 2 * i);
        pieces[i] = (snax_bytes){rest.data, size < rest.len ? size : rest.len};
        rest = (snax_bytes){rest.data + pieces[i].len, rest.len - pieces[i].len};
        if (*call->args[2 + 2 * i])
            keys[i] = key_in(call, 2 + 2 * i);
    }
    return snax_job_emit_parts(call->job, call->args[0], pieces, keys, count);
}

static int reuse(snax_script_call *call)
{
    return snax_job_reuse(&call->reply.data, call->job, key_in(call, 0));
}

static int emit_again(snax_script_call *call)
{
    return snax_job_emit_again(call->job, call->args[0], key_in(call, 1));
}

static int warn(snax_script_call *call)
{
    snax_job_warn(call->job, *call->args[0] ? call->args[0] : NULL, "%s", call->args[1]);
    return 0;
}

static int fail(snax_script_call *call)
{
    int error = strcmp(call->args[0], "memory") == 0 ? SNAX_ENOMEM : SNAX_ETOOL;
    return snax_job_fail(call->job, strcmp(call->args[0], "input") == 0 ? SNAX_EINPUT : error,
                         *call->args[1] ? call->args[1] : "script-error", "%s", call->args[2]);
}

static int reserve(snax_script_call *call)
{
    snax_job_reserve(call->job, number_at(call, 0));
    return 0;
}

static int stage_input(snax_script_call *call)
{
    return snax_job_stage_input(call->job, number_at(call, 0));
}

static int stage(snax_script_call *call)
{
    return snax_job_stage(call->job, call->args[0]);
}

static int tool_path(snax_script_call *call)
{
    give(call, snax_job_tool_path(call->job, call->args[0]));
    return 0;
}

static int unread(snax_script_call *call)
{
    snax_job_unread(call->job, call->args[0]);
    return 0;
}

static int use_tool(snax_script_call *call)
{
    return give_text(call, snax_job_use_tool);
}

static int use_program(snax_script_call *call)
{
    return give_text(call, snax_job_use_program);
}

static int find_program(snax_script_call *call)
{
    return give_text(call, snax_job_find_program);
}

static const char *const *ended_by_null(snax_script_call *call, size_t first, size_t count)
{
    const char **copy = snax_arena_alloc(call->job->lent, (count + 1) * sizeof *copy);
    memcpy(copy, call->args + first, count * sizeof *copy);
    return copy;
}

/* The program, how many arguments it has, those, and its variables. */
static int run_tool(snax_script_call *call)
{
    size_t words = call->count - 2;
    size_t argc = number_at(call, 1) && number_at(call, 1) < words ? number_at(call, 1) : words;
    snax_tool_result result;
    int rc = snax_job_run_tool(&result, call->job, call->args[0], ended_by_null(call, 2, argc),
                               ended_by_null(call, 2 + argc, words - argc));
    give(call, snax_job_format(call->job, "%d", result.status));
    give(call, result.last_line);
    return rc;
}

static int emit_tool_outputs(snax_script_call *call)
{
    size_t count;
    size_t first = call->job->record.outputs.count;
    int rc = snax_job_emit_tool_outputs(&count, call->job);
    give(call, snax_job_format(call->job, "%zu", count));
    if (rc == 0 && count)
        give(call, call->job->record.outputs.items[first].name);
    return rc;
}

static int read_tool_report(snax_script_call *call)
{
    return snax_job_read_tool_report(&call->reply.data, call->job);
}

static int project_file(snax_script_call *call)
{
    snax_ask ask = {.kind = SNAX_READ_TOOL, .name = call->args[0]};
    return snax_name_fault(ask.name) ? SNAX_ENOTFOUND : snax_job_load(&call->reply.data, call->job, &ask);
}

static int project_folder(snax_script_call *call)
{
    snax_ask ask = {.kind = SNAX_READ_FOLDER, .name = call->args[0]};
    return snax_name_fault(ask.name) ? SNAX_ENOTFOUND : snax_job_ask(&(snax_answer){0}, call->job, &ask);
}

static const snax_script_function FUNCTIONS[] = {
    {"emit", 1, emit, false, false},
    {"emit_edited", 2, emit_edited, false, false},
    {"emit_input", 2, emit_input, false, false},
    {"emit_parts", 1, emit_parts, false, false},
    {"emit_again", 2, emit_again, true, false},
    {"input_key", 1, input_key, true, false},
    {"source_key", 1, source_key, true, false},
    {"keep", 1, keep, false, false},
    {"keep_output", 1, keep_output, false, false},
    {"reuse", 1, reuse, true, false},
    {"warn", 2, warn, false, false},
    {"fail", 3, fail, false, false},
    {"concern", 1, concern, false, false},
    {"unread", 1, unread, false, false},
    {"read_input", 1, read_input, true, false},
    {"read", 1, read_source, true, false},
    {"exists", 1, exists, true, false},
    {"list", 1, list, true, false},
    {"find", 1, find, true, false},
    {"find_nearest", 2, find_nearest, true, false},
    {"refer", 7, refer, true, false},
    {"locate", 7, locate, true, false},
    {"seek", 1, seek, true, false},
    {"refer_to_found", 3, refer_to_found, false, false},
    {"declare_use", 2, declare_use, true, false},
    {"uses", 2, uses, true, false},
    {"place", 1, place, true, false},
    {"references", 1, references, true, false},
    {"getenv", 1, get_variable, true, false},
    {"reserve", 1, reserve, true, false},
    {"stage_input", 1, stage_input, true, false},
    {"stage", 1, stage, true, false},
    {"tool_path", 1, tool_path, true, false},
    {"use_tool", 1, use_tool, true, false},
    {"use_program", 1, use_program, true, false},
    {"find_program", 1, find_program, true, false},
    {"run_tool", 3, run_tool, true, false},
    {"emit_tool_outputs", 0, emit_tool_outputs, true, false},
    {"read_tool_report", 0, read_tool_report, true, false},
    {"project_file", 1, project_file, true, true},
    {"project_folder", 1, project_folder, true, true},
};

const snax_script_function *snax_script_function_for(const snax_script_message *message)
{
    for (size_t i = 0; i < SNAX_COUNT(FUNCTIONS); i++)
        if (strcmp(FUNCTIONS[i].name, message->fields.items[0]) == 0)
            return message->fields.count > FUNCTIONS[i].least_args ? &FUNCTIONS[i] : NULL;
    return NULL;
}

snax_script_message snax_script_serve(snax_job *job, const snax_script_function *function,
                                      const snax_script_message *message)
{
    snax_script_call call = {job, message->fields.items + 1, message->fields.count - 1, .data = message->data};
    give(&call, "");
    int rc = function->serve(&call);
    call.reply.fields.items[0] = snax_job_format(job, "%d", rc);
    return call.reply;
}
