/* staging.h: files that wait in the real output folder for their rename. */
#pragma once

#include "publish/plan.h"

#define SNAX_MIRROR_FOLDER SNAX_STAGING_FOLDER "/early"

typedef struct {
    char text[SNAX_MAX_PATH];
} snax_staged_name;

/* Of a step's file or, with `tree`, of its tree. Returns out->text. */
const char *snax_name_staged(snax_staged_name *out, const snax_plan_step *step, bool tree);
/* A snax_step_stager. If the file cannot be made, errno says why. */
int snax_stage_file(const snax_output *folder, const snax_plan *plan, snax_plan_step *step, snax_cursor *cursor,
                    snax_error *error);
