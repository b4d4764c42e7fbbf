/* A pattern on the first line, in each dialect, against the path on each further line. */
#include "graph/glob.h"
#include "lib/path.h"
#include "lib/text.h"
#include "tests/fuzz/harness/target.h"

#include <string.h>

static void check_start(snax_arena *arena, const snax_glob *glob, const char *path)
{
    const char *start = snax_glob_start(arena, glob), *spelled = snax_glob_spell(arena, path);
    FUZZ_CHECK(*start == '/' ? snax_text_starts_with(spelled, start + 1)
                             : snax_text_starts_with(snax_path_name(spelled), start));
}

static void match(const snax_glob *glob, char *path)
{
    bool as_file = snax_glob_matches(glob, path, false), covered = as_file;
    FUZZ_CHECK(!as_file || snax_glob_matches(glob, path, true));
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        FUZZ_CHECK(!as_file || snax_glob_may_match_below(glob, path));
        covered = covered || snax_glob_matches(glob, path, true);
        *slash = '/';
    }
    FUZZ_CHECK(snax_glob_covers(glob, path, false) == covered);
}

bool fuzz_target(snax_arena *arena, snax_bytes input)
{
    enum { LONGEST_PATH = 200 };
    bool taken = false;
    for (snax_glob_dialect dialect = SNAX_GLOB_GRAPH; dialect <= SNAX_GLOB_GITIGNORE_FOLD; dialect++) {
        char *rest = snax_arena_copy(arena, input.data, input.len);
        const char *pattern = strsep(&rest, "\n");
        const snax_glob *glob;
        snax_error error = {0};
        if (snax_glob_compile(&glob, arena, pattern, dialect, &error) < 0) {
            FUZZ_CHECK(*error.message);
            continue;
        }
        taken = true;
        for (char *path; (path = strsep(&rest, "\n"));) {
            if (!snax_path_is_clean(path) || strlen(path) > LONGEST_PATH)
                continue;
            match(glob, path);
            if (dialect == SNAX_GLOB_GRAPH && snax_glob_matches(glob, path, false))
                check_start(arena, glob, path);
        }
    }
    return taken;
}
