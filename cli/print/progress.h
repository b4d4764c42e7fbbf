/* progress.h: events while they happen, on stderr: one redrawn bar for a terminal, plain lines for a pipe. */
#pragma once

#include "cli/ask/options.h"
#include "cli/text/terminal.h"

typedef struct {
    cli_terminal terminal;
    bool verbose, quiet;
    bool watching;  /* a pipe then gets no line for a job */
    json_t *latest; /* the last progress event */
    json_t *failed; /* the source of each job that failed, or NULL */
    size_t jobs;    /* that a pipe might have been told of */
    double listed_at;
    bool stopping, skipping;
    size_t drawn_columns; /* 0 when no bar is on the screen */
    double drawn_at;
} cli_progress;

/* The bar is redrawn no more often than this, so call cli_progress_refresh at least as often. */
enum { CLI_PROGRESS_INTERVAL_MS = 80 };

cli_progress cli_progress_begin(const cli_options *options);
/* Ignores kinds of event that it does not know. */
void cli_progress_event(cli_progress *progress, json_t *event);
void cli_progress_refresh(cli_progress *progress);
/* Says, once, that the command is being cancelled. */
void cli_progress_stopping(cli_progress *progress);
/* Takes the bar off the screen. */
void cli_progress_end(cli_progress *progress);
