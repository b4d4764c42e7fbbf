/* report.h: runs and problems as the JSON that users program against (see docs/cli.md). */
#pragma once

#include "engine/request.h"
#include "store/base.h"
#include "store/history.h"

/* The members that a run has wherever it is shown. Its id may be 0, for none. */
json_t *snax_report_run_heading(const snax_request *request, const snax_run_row *run);
/* Adds "failures", "warnings", "blocked" and "stale" to an object. */
void snax_report_problems(json_t *object, const snax_problems *problems);
/* Adds a whole run: store->run, whose folder must be chosen. With store NULL, one that never began. */
void snax_report_run(json_t *object, const snax_request *request, snax_store *store, const snax_run_row *run);
json_t *snax_report_problem(const snax_problem *problem);
json_t *snax_report_unmatched(const snax_kind_counts *kinds);
/* An output folder's absolute path, from the store's name for it. */
json_t *snax_report_folder(const snax_request *request, const char *stored);
