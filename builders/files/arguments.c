#include "files/arguments.h"

#include "common/file_name.h"

#include <string.h>

typedef enum { IN, IN_NAME, IN_STEM, OUT, DEPFILE, PLAIN } piece_kind;

static const char *const placeholders[PLAIN] = {"{in}", "{in.name}", "{in.stem}", "{out}", "{depfile}"};

typedef struct {
    piece_kind kind;
    const char *text; /* PLAIN only */
    size_t length;
} piece;

/* Takes a placeholder or some plain text off an Arg that is not empty. */
static piece take_piece(const char **at)
{
    const char *start = *at;
    for (piece_kind kind = IN; kind < PLAIN; kind++) {
        if (strncmp(start, placeholders[kind], strlen(placeholders[kind])) == 0) {
            *at += strlen(placeholders[kind]);
            return (piece){.kind = kind};
        }
    }
    bool brace = *start == '{' || *start == '}';
    size_t length = brace ? 1 : strcspn(start, "{}");
    *at += brace && start[1] == *start ? 2 : length;
    return (piece){PLAIN, start, length};
}

static bool mentions(const char *arg, piece_kind kind)
{
    while (*arg)
        if (take_piece(&arg).kind == kind)
            return true;
    return false;
}

static size_t repeat_count(const snax_job *job, const char *arg)
{
    return mentions(arg, IN) || mentions(arg, IN_NAME) || mentions(arg, IN_STEM) ? snax_job_input_count(job) : 1;
}

static const char *fill_piece(snax_job *job, piece part, const char *path)
{
    switch (part.kind) {
    case IN:
        return snax_job_format(job, "./%s", path); /* so that "-x.png" is not taken for an option */
    case IN_NAME:
        return snax_file_name(path);
    case IN_STEM:
        return strcmp(snax_file_extension(path), ".") == 0 ? snax_file_name(path) : snax_file_stem(job, path);
    case OUT:
        return SNAX_TOOL_OUT;
    case DEPFILE:
        return SNAX_TOOL_REPORT;
    default:
        return snax_job_format(job, "%.*s", (int)part.length, part.text);
    }
}

/* Returns the length, and writes the text too unless out is NULL. */
static size_t fill(char *out, snax_job *job, const char *arg, const char *path)
{
    size_t length = 0;
    while (*arg) {
        const char *text = fill_piece(job, take_piece(&arg), path);
        if (out)
            stpcpy(out + length, text);
        length += strlen(text);
    }
    return length;
}

int snax_arguments_expand(snax_arguments *out, snax_job *job)
{
    const snax_setting *setting = NULL;
    size_t count = 0;
    for (size_t i = 0; (setting = snax_job_setting(job, i)); i++)
        if (setting->kind == SNAX_SETTING_ARG)
            count += repeat_count(job, setting->text);
    *out = (snax_arguments){.argv = snax_job_alloc(job, count + 1, sizeof *out->argv)};
    if (!out->argv)
        return SNAX_ENOMEM;

    const char **next = out->argv;
    for (size_t i = 0; (setting = snax_job_setting(job, i)); i++) {
        if (setting->kind != SNAX_SETTING_ARG)
            continue;
        out->has_out = out->has_out || mentions(setting->text, OUT);
        out->has_depfile = out->has_depfile || mentions(setting->text, DEPFILE);
        size_t repeats = repeat_count(job, setting->text);
        for (size_t input = 0; input < repeats; input++) {
            const char *path = snax_job_input(job, input)->path;
            char *argument = snax_job_alloc(job, fill(NULL, job, setting->text, path) + 1, 1);
            if (!argument)
                return SNAX_ENOMEM;
            fill(argument, job, setting->text, path);
            *next++ = argument;
        }
    }
    return 0;
}
