/* problems.h: the parts of a result that need someone's attention. Each prints nothing when there is nothing. */
#pragma once

#include "terminal.h"

#include <jansson.h>

typedef enum {
    DETAIL_BRIEF, /* long lists are cut short */
    DETAIL_ALL,
    DETAIL_LOGS, /* and each problem is followed by what its tool printed */
} cli_detail;

void cli_print_unmatched(const cli_terminal *terminal, const json_t *result, cli_detail detail);
void cli_print_warnings(const cli_terminal *terminal, const json_t *result, cli_detail detail);
/* Stale outputs and blocked jobs. */
void cli_print_held_back(const cli_terminal *terminal, const json_t *result, cli_detail detail);
/* Never cut short. If logs_command is given and there are logs, the heading points to it. */
void cli_print_failure_list(const cli_terminal *terminal, const json_t *result, cli_detail detail,
                            const char *logs_command);

/* "source: message", printable. */
const char *cli_problem_text(snax_arena *arena, const json_t *problem);
/* Who broke a failure, or which failures block a job: printable, and "" if the problem does not say. */
const char *cli_problem_origin(snax_arena *arena, const json_t *problem);
