/* A plug-in builder that turns each line of a text file into a NUL-ended string. */
#include <snax/builder.h>

#include <string.h>

static int build_one(snax_job *job, size_t index)
{
    snax_bytes text;
    int rc = snax_job_read_input(&text, job, index);
    if (rc < 0)
        return rc;
    if (memchr(text.data, '\0', text.len))
        return snax_job_fail(job, SNAX_EINPUT, "not-text", "it is not UTF-8 text; save it as UTF-8");
    unsigned char *table = snax_job_alloc(job, text.len + 1, 1);
    if (!table)
        return SNAX_ENOMEM;
    size_t used = 0;
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] != '\r')
            table[used++] = text.data[i] == '\n' ? '\0' : text.data[i];
    used += used > 0 && table[used - 1] != '\0';
    return snax_job_emit(job, snax_job_format(job, "%s.table", snax_job_input(job, index)->name),
                         (snax_bytes){table, used});
}

static int build(snax_job *job)
{
    return snax_job_each_input(job, build_one);
}

static const snax_builder table_builder = {
    .name = "table", .version = 1, .summary = "Lines to NUL-ended strings", .build = build};

SNAX_PLUGIN(&table_builder);
