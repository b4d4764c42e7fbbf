/* problems.h: the parts of a result that need someone's attention. Each prints nothing when there is nothing. */
#pragma once

#include "cli/text/terminal.h"

#include <jansson.h>

typedef enum {
    DETAIL_NEWS,  /* as DETAIL_BRIEF, but a long list only counts what earlier runs had too */
    DETAIL_BRIEF, /* long lists are cut short */
    DETAIL_ALL,
    DETAIL_LOGS, /* and each problem is followed by what its tool printed */
} cli_detail;

void cli_print_unmatched(const cli_terminal *terminal, const json_t *result, cli_detail detail);
/* The heading of a list that is cut short points to command, or to --verbose if that is NULL. */
void cli_print_warnings(const cli_terminal *terminal, const json_t *result, cli_detail detail, const char *command);
/* Their number or, if verbose, the warnings themselves. */
void cli_print_silenced(const cli_terminal *terminal, const json_t *result, bool verbose);
/* Stale outputs and blocked jobs. */
void cli_print_held_back(const cli_terminal *terminal, const json_t *result, cli_detail detail);
/* As cli_print_warnings. The heading also points to command if there are logs. */
void cli_print_failure_list(const cli_terminal *terminal, const json_t *result, cli_detail detail, const char *command);

/* "source: message", printable. */
const char *cli_problem_text(snax_arena *arena, const json_t *problem);
/* Who broke a failure, or which failures block a job: printable, and "" if the problem does not say. */
const char *cli_problem_origin(snax_arena *arena, const json_t *problem);
