/* limit.h: from the paths in a request to the part of the sources that a run looks at. */
#pragma once

#include "engine/run.h"

/* Sets the run's limited, paths and only_due. Call with the output folder open, before the scan. */
int snax_limit_run(snax_run *run, snax_error *error);
