/* lists.h: the sources that match a glob, or that share a stem. */
#pragma once

#include "engine/run.h"

/* For a SNAX_READ_LIST or SNAX_READ_NAMESAKES. The names are sorted, and last for the run. */
int snax_list_sources(snax_strings *out, snax_run *run, snax_read_kind kind, const char *name, snax_error *error);
