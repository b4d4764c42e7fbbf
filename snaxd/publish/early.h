/* early.h: staging the files of a first build on another thread, while the engine's is still checking units.
 *
 * It is a guess. The plan decides as ever, and takes over each file that turns out to be what it wants. */
#pragma once

#include "publish/plan.h"

typedef struct snax_early snax_early;

/* For a real folder that has no outputs. It takes at most `most` files, and fills them as a plan would. */
snax_early *snax_early_new(const snax_output *folder, size_t most, snax_plan_fill *fill, void *context);
/* The rest do nothing with NULL. `origin` must last until it is stopped. */
void snax_early_add(snax_early *early, const char *path, const snax_content *content, void *origin);
/* Returns once no file is being written. It then takes no more. */
void snax_early_stop(snax_early *early);
/* Gives the steps their files, and removes the others. Only one plan can have them. */
int snax_early_hand_over(snax_early *early, snax_plan *plan, snax_error *error);
void snax_early_free(snax_early *early);
