/* The Make rules that compilers write. */
#include "files/depfile.h"
#include "tests/fuzz/harness/target.h"

#include <string.h>

static void check_path(void *context, const char *path)
{
    *(size_t *)context += strlen(path) + 1;
    FUZZ_CHECK(!strchr(path, '\n') && !strstr(path, "//") && !strstr(path, "/./"));
    path += *path == '/';
    while (strncmp(path, "../", 3) == 0)
        path += 3;
    FUZZ_CHECK(!strstr(path, "/../"));
}

bool fuzz_target(snax_arena *arena, snax_bytes input)
{
    size_t total = 0;
    bool taken = snax_depfile_parse(snax_arena_copy(arena, input.data, input.len), check_path, &total);
    FUZZ_CHECK(total <= input.len && (total > 0 || !taken));
    return taken;
}
