/* command: runs a program on a scratch copy of its inputs, and emits what it leaves in {out}. */
#include "files/files.h"

#include "files/arguments.h"
#include "files/staging.h"

#include <string.h>

typedef struct {
    const char *executable;
    const char *project_path; /* NULL for a program on PATH or at an absolute path */
} program;

/* Makes the job depend on every Tool and on the program, which may be one of them. */
static int use_tools(program *out, snax_job *job, const char *name)
{
    const char *path = strncmp(name, "./", 2) == 0 ? name + 2 : name;
    *out = (program){.project_path = *path == '/' ? NULL : path};
    const snax_setting *setting = NULL;
    for (size_t i = 0; (setting = snax_job_setting(job, i)); i++) {
        const char *executable = NULL;
        int rc = setting->kind == SNAX_SETTING_TOOL ? snax_job_use_tool(&executable, job, setting->text) : 0;
        if (rc < 0)
            return rc;
        if (executable && strcmp(setting->text, path) == 0)
            out->executable = executable;
    }
    if (out->executable)
        return 0;
    if (strchr(name, '/'))
        return snax_job_use_tool(&out->executable, job, path);
    out->project_path = NULL;
    return snax_job_use_program(&out->executable, job, name);
}

static int make_environment(const char ***out, snax_job *job)
{
    size_t count = 0;
    while (snax_job_setting(job, count))
        count++;
    const char **next = *out = snax_job_alloc(job, count + 1, sizeof *next);
    if (!next)
        return SNAX_ENOMEM;
    for (size_t i = 0; i < count; i++) {
        const snax_setting *setting = snax_job_setting(job, i);
        if (setting->kind != SNAX_SETTING_ENV)
            continue;
        const char *value = setting->value;
        int rc = value ? 0 : snax_job_getenv(&value, job, setting->text);
        if (rc < 0)
            return rc;
        if (value)
            *next++ = snax_job_format(job, "%s=%s", setting->text, value);
    }
    return 0;
}

static bool complains_of_a_missing_file(const char *line)
{
    static const char *const phrases[] = {
        "no such file",   "not found",      "cannot find",    "can't find",
        "could not find", "cannot open",    "can't open",     "could not open",
        "unable to open", "failed to open", "does not exist", "could not process include",
    };
    for (size_t i = 0; i < sizeof phrases / sizeof *phrases; i++)
        if (strcasestr(line, phrases[i]))
            return true;
    return false;
}

static int report_failure(snax_job *job, const char *name, snax_tool_result result)
{
    enum { SHELL_COMMAND_NOT_FOUND = 127 };
    const char *line = result.last_line ? result.last_line : "";
    const char *ending = result.status > 0 ? snax_job_format(job, "exited with status %d", result.status)
                                           : snax_job_format(job, "was ended by signal %d (%s)", -result.status,
                                                             strsignal(-result.status));
    const char *words = *line ? snax_job_format(job, ": %s", line) : " and printed nothing";
    const char *fix = *line ? "`snax failures` shows all it printed" : "check its arguments, or run it by hand";
    if (result.status != SHELL_COMMAND_NOT_FOUND && complains_of_a_missing_file(line))
        fix = "it sees only its input, so name other files it reads with <Needs> or <Tool>";
    return snax_job_fail(job, SNAX_ETOOL, "tool-failed", "%s %s%s; %s", name, ending, words, fix);
}

static int emit_outputs(snax_job *job, const char *name, bool has_out)
{
    size_t count = 0;
    int rc = snax_job_emit_tool_outputs(&count, job);
    if (rc == 0 && count == 0)
        snax_job_warn(job, "no-output", "%s left no file in {out}, so nothing was built; %s", name,
                      has_out ? "check its arguments" : "add an <Arg> that tells it to write there");
    return rc;
}

static int build(snax_job *job)
{
    snax_arguments arguments;
    int rc = snax_arguments_expand(&arguments, job);
    if (rc < 0)
        return rc;
    const char *name = arguments.argv[0];
    program tool;
    snax_staging staging;
    const char **environment = NULL;
    snax_tool_result result;
    if ((rc = use_tools(&tool, job, name)) < 0 || (rc = snax_staging_fill(&staging, job, tool.project_path)) < 0 ||
        (rc = make_environment(&environment, job)) < 0 ||
        (rc = snax_job_run_tool(&result, job, tool.executable, arguments.argv, environment)) < 0)
        return rc;
    if (result.status != 0)
        return report_failure(job, name, result);
    if (arguments.has_depfile && (rc = snax_staging_narrow(&staging, job)) < 0)
        return rc;
    return emit_outputs(job, name, arguments.has_out);
}

const snax_builder snax_command_builder = {
    .name = "command",
    .version = 1,
    .flags = SNAX_BUILDER_COMMAND,
    .summary = "Runs a program, and emits every file it leaves in {out}",
    .build = build,
};
