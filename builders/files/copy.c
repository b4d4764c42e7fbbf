/* copy: each input as it is, at its own path. */
#include "files/files.h"

static int copy_one(snax_job *job, size_t index)
{
    return snax_job_emit_input(job, snax_job_input(job, index)->local_path, index);
}

static int build(snax_job *job)
{
    return snax_job_each_input(job, copy_one);
}

const snax_builder snax_copy_builder = {
    .name = "copy",
    .version = 1,
    .flags = SNAX_BUILDER_CHEAP | SNAX_BUILDER_COPIES,
    .summary = "Passes files on unchanged, keeping their paths",
    .build = build,
    .output = "{path}",
};
