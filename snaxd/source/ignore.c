#include "source/ignore.h"

#include "base/files.h"
#include "base/path.h"
#include "base/text.h"
#include "graph/glob.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_IGNORE_FILE = 16 << 20 };

typedef struct {
    const snax_glob *glob;
    bool negated;
} rule;

struct snax_ignore {
    const snax_ignore *outer;
    const char *folder;
    SNAX_ARRAY(rule) rules;
};

static void parse(snax_ignore *ignore, snax_arena *arena, char *text, snax_glob_dialect dialect)
{
    static const char BOM[] = "\xEF\xBB\xBF";
    char *rest = text + (snax_text_starts_with(text, BOM) ? strlen(BOM) : 0);
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (snax_text_ends_with(line, "\r"))
            line[strlen(line) - 1] = '\0';
        rule parsed = {.negated = *line == '!'};
        snax_error unused; /* git passes over a malformed pattern too */
        if (*line && *line != '#' &&
            snax_glob_compile(&parsed.glob, arena, line + parsed.negated, dialect, &unused) == 0)
            SNAX_PUSH(arena, ignore->rules, parsed);
    }
}

const snax_ignore *snax_ignore_add(const snax_ignore *outer, snax_repository *repository, const char *folder,
                                   const char *file)
{
    snax_buffer text = {0};
    if (file && snax_read_file(&text, file, MAX_IGNORE_FILE) == 0 && text.len) {
        snax_arena *arena = &repository->set->arena;
        pthread_mutex_lock(&repository->set->lock);
        snax_ignore *inner = snax_arena_alloc(arena, sizeof *inner);
        *inner = (snax_ignore){.outer = outer, .folder = snax_arena_strdup(arena, folder)};
        parse(inner, arena, text.data, repository->ignore_case ? SNAX_GLOB_GITIGNORE_FOLD : SNAX_GLOB_GITIGNORE);
        pthread_mutex_unlock(&repository->set->lock);
        outer = inner;
    }
    snax_buffer_free(&text);
    return outer;
}

const snax_ignore *snax_ignore_begin(snax_repository *repository)
{
    char *own = snax_format("%sinfo/exclude", git_repository_commondir(repository->git));
    const snax_ignore *rules =
        snax_ignore_add(snax_ignore_add(NULL, repository, "", repository->excludes), repository, "", own);
    free(own);
    return rules;
}

bool snax_ignore_matches(const snax_ignore *rules, const char *path, bool is_folder)
{
    for (; rules; rules = rules->outer) {
        const char *below = snax_path_below(path, rules->folder);
        for (size_t i = rules->rules.count; i-- > 0;)
            if (snax_glob_matches(rules->rules.items[i].glob, below, is_folder))
                return !rules->rules.items[i].negated;
    }
    return false;
}
