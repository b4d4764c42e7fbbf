#include "problems.h"

#include "base/json.h"
#include "base/map.h"
#include "history.h"
#include "wording.h"

#include <ctype.h>
#include <string.h>

enum { BRIEF_KINDS = 6, BRIEF_LINES = 3 };

/* A line that says "and 1 more" might as well be that one. */
static size_t lines_to_show(size_t count, cli_detail detail)
{
    return detail == DETAIL_BRIEF && count > BRIEF_LINES + 1 ? BRIEF_LINES : count;
}

static void print_rest(const cli_terminal *terminal, size_t hidden, const char *what)
{
    if (!hidden)
        return;
    cli_print(terminal, STYLE_FAINT, "... and %zu more%s (--verbose lists them)", hidden, what);
    fputc('\n', terminal->file);
}

/* A sidecar's error begins "wood.png.snax:3:", which names the asset already. */
static bool names_its_sidecar(const char *message)
{
    const char *mark = strcasestr(message, ".snax:");
    const char *first_break = strstr(message, ": ");
    return mark && isdigit((unsigned char)mark[strlen(".snax:")]) && (!first_break || first_break > mark);
}

const char *cli_problem_text(snax_arena *arena, const json_t *problem)
{
    const char *source = cli_text(arena, problem, "source");
    const char *message = cli_text(arena, problem, "message");
    return !*source || names_its_sidecar(message) ? message : snax_arena_format(arena, "%s: %s", source, message);
}

const char *cli_problem_origin(snax_arena *arena, const json_t *problem)
{
    const json_t *causes = json_object_get(problem, "causes");
    size_t count = json_array_size(causes);
    const char *text = cli_text(arena, json_object_get(problem, "broke"), "text");
    for (size_t i = 0; i < count && i < BRIEF_LINES; i++)
        text = snax_arena_format(arena, "%s%s%s", text, i ? ", " : "blocked by the failure of ",
                                 cli_text(arena, json_array_get(causes, i), "source"));
    return count > BRIEF_LINES ? snax_arena_format(arena, "%s and others", text) : text;
}

/* The message names its one cause, or all that is known is that it began in the run being reported. */
static bool origin_goes_without_saying(const json_t *result, const json_t *problem)
{
    const json_t *causes = json_object_get(problem, "causes");
    const json_t *broke = json_object_get(problem, "broke");
    if (json_array_size(causes) == 1)
        return strstr(snax_json_string(problem, "message"), snax_json_string(json_array_get(causes, 0), "source"));
    return json_equal(json_object_get(broke, "run"), json_object_get(result, "run")) && !cli_length(broke, "authors") &&
           !*snax_json_string(broke, "revision");
}

static void print_origin(const cli_terminal *terminal, const json_t *result, const json_t *problem, cli_detail detail)
{
    snax_arena *arena = terminal->arena;
    const json_t *commits = json_object_get(json_object_get(problem, "broke"), "commits");
    const char *origin = cli_problem_origin(arena, problem);
    if (*origin && !origin_goes_without_saying(result, problem))
        cli_print_lines(terminal, STYLE_FAINT, "  ", origin);
    for (size_t i = 0; detail != DETAIL_BRIEF && json_array_size(commits) > 1 && i < json_array_size(commits); i++)
        cli_print_lines(terminal, STYLE_FAINT, "    ", cli_sources_text(arena, json_array_get(commits, i)));
}

static void print_problem(const cli_terminal *terminal, const json_t *result, const json_t *problem, cli_detail detail)
{
    const char *line = cli_problem_text(terminal->arena, problem);
    const char *colon = strstr(line, ": ");
    int subject = colon ? (int)(colon - line) : 0;
    cli_print(terminal, STYLE_STRONG, "%.*s", subject, line);
    fprintf(terminal->file, "%s\n", line + subject);
    print_origin(terminal, result, problem, detail);
    if (detail == DETAIL_LOGS)
        cli_print_lines(terminal, STYLE_FAINT, "  | ", snax_json_string(problem, "log"));
}

void cli_print_unmatched(const cli_terminal *terminal, const json_t *result, cli_detail detail)
{
    const json_t *kinds = json_object_get(result, "unmatched");
    size_t count = json_array_size(kinds);
    size_t shown = detail == DETAIL_BRIEF && count > BRIEF_KINDS + 1 ? BRIEF_KINDS : count;
    for (size_t i = 0; i < shown; i++) {
        const json_t *entry = json_array_get(kinds, i);
        const char *kind = cli_text(terminal->arena, entry, "kind");
        fprintf(terminal->file, "%s%lld %s%s",
                i ? ", " : "Not built, as no node matches them: ", cli_number(entry, "count"),
                *kind ? "." : "with no extension", kind);
    }
    if (shown < count)
        fprintf(terminal->file, " and %zu more kinds", count - shown);
    if (count)
        fputs(".\n", terminal->file);
}

typedef SNAX_ARRAY(const json_t *) warning_group;

void cli_print_warnings(const cli_terminal *terminal, const json_t *result, cli_detail detail)
{
    snax_arena *arena = terminal->arena;
    const json_t *warnings = json_object_get(result, "warnings");
    if (!json_array_size(warnings))
        return;
    snax_map by_code = {0};
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        const char *code = cli_text(arena, warning, "code");
        warning_group *group = snax_map_get(&by_code, code);
        if (!group) {
            group = snax_arena_alloc(arena, sizeof *group);
            snax_map_put(&by_code, code, group);
        }
        SNAX_PUSH(arena, *group, warning);
    }

    cli_heading(terminal, STYLE_WARNING, "%s", cli_count_text(arena, cli_length(result, "warnings"), "warning"));
    snax_strings codes = snax_map_keys(arena, &by_code);
    SNAX_EACH (code, codes) {
        const warning_group *group = snax_map_get(&by_code, *code);
        size_t shown = lines_to_show(group->count, detail);
        for (size_t i = 0; i < shown; i++)
            print_problem(terminal, result, group->items[i], detail);
        print_rest(terminal, group->count - shown, snax_arena_format(arena, " of kind \"%s\"", *code));
    }
    snax_map_free(&by_code);
}

void cli_print_held_back(const cli_terminal *terminal, const json_t *result, cli_detail detail)
{
    snax_arena *arena = terminal->arena;
    const json_t *stale = json_object_get(result, "stale");
    size_t shown = lines_to_show(json_array_size(stale), detail);
    if (shown)
        cli_heading(terminal, STYLE_WARNING, "%s, kept from the last good build",
                    cli_count_text(arena, cli_length(result, "stale"), "stale output"));
    for (size_t i = 0; i < shown; i++)
        fprintf(terminal->file, "%s\n", cli_value_text(arena, json_array_get(stale, i)));
    print_rest(terminal, json_array_size(stale) - shown, "");

    const json_t *blocked = json_object_get(result, "blocked");
    shown = lines_to_show(json_array_size(blocked), detail);
    if (shown)
        cli_heading(terminal, STYLE_WARNING, "%s blocked by a failure",
                    cli_count_text(arena, cli_length(result, "blocked"), "job"));
    for (size_t i = 0; i < shown; i++)
        print_problem(terminal, result, json_array_get(blocked, i), detail);
    print_rest(terminal, json_array_size(blocked) - shown, "");
}

void cli_print_failure_list(const cli_terminal *terminal, const json_t *result, cli_detail detail,
                            const char *logs_command)
{
    const json_t *failures = json_object_get(result, "failures");
    const char *pointer = "";
    for (size_t i = 0; i < json_array_size(failures) && logs_command && !*pointer; i++)
        if (*snax_json_string(json_array_get(failures, i), "log"))
            pointer = snax_arena_format(terminal->arena, " (`%s` shows what the tools printed)", logs_command);
    if (json_array_size(failures))
        cli_heading(terminal, STYLE_BAD, "%s%s",
                    cli_count_text(terminal->arena, cli_length(result, "failures"), "failure"), pointer);
    for (size_t i = 0; i < json_array_size(failures); i++)
        print_problem(terminal, result, json_array_get(failures, i), detail);
}
