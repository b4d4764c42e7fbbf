/* A plug-in for the benchmarks, which does little but depend on things. A line "<PATH" of its input becomes that
 * source's text, and ">PATH" a reference to it. */
#include "snax/builder.h"

#include <string.h>

static int expand(const char **out, snax_job *job, const char *name, const char *line)
{
    snax_bytes pasted = {0};
    snax_referent to = {0};
    int rc = 0;
    if (*line == '<')
        rc = snax_job_read(&pasted, job, line + 1);
    else if (*line == '>')
        rc = snax_job_refer(&to, job, &(snax_reference){.from = name, .source = line + 1});
    *out = pasted.data ? (const char *)pasted.data : to.path ? to.path : line;
    return rc;
}

static int build(snax_job *job)
{
    const char *name = snax_job_format(job, "%s.out", snax_job_input(job, 0)->name);
    const char *text = "";
    snax_bytes input;
    int rc = snax_job_read_input(&input, job, 0);
    for (const char *at = (const char *)input.data; rc == 0 && *at; at += strspn(at, "\n")) {
        size_t length = strcspn(at, "\n");
        const char *expanded;
        rc = expand(&expanded, job, name, snax_job_format(job, "%.*s", (int)length, at));
        text = snax_job_format(job, "%s%s\n", text, expanded);
        at += length;
    }
    return rc < 0 ? rc : snax_job_emit(job, name, (snax_bytes){(const unsigned char *)text, strlen(text)});
}

static const snax_builder paste = {
    .name = "paste", .version = 1, .summary = "Pastes and refers", .build = build, .output = "{name}.out"};

SNAX_PLUGIN(&paste);
