/* apply.h: changing the real output folder by a staged plan. */
#pragma once

#include "publish/plan.h"

int snax_apply(snax_output *output, const snax_plan *plan, snax_error *error);
/* Enters in the store's history what earlier calls for this request changed on disk. */
void snax_apply_recall_changes(snax_output *output);
