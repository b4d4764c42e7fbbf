#include "store/state.h"

#include "base/files.h"
#include "base/path.h"
#include "base/text.h"
#include "source/snapshot.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define TEMPORARY "shard-"

int snax_state_open_lock(int *out, const char *state, const char *name, snax_error *error)
{
    static const unsigned char IGNORE_ALL[] = "*\n";
    snax_arena scratch = {0};
    const char *ignore_file = snax_path_join(&scratch, state, ".gitignore");
    /* A folder of another name that is there already may be the user's. */
    bool is_ours = strcmp(snax_path_name(state), SNAX_STATE_FOLDER) == 0 || access(state, F_OK) < 0;
    *out = snax_make_folders(state) < 0
               ? -1
               : open(snax_path_join(&scratch, state, name), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    int rc = *out < 0 ? snax_error_from_errno(error, "cannot use the state folder %s", state) : 0;
    if (rc == 0 && is_ours && access(ignore_file, F_OK) < 0)
        snax_write_file(ignore_file, (snax_bytes){IGNORE_ALL, sizeof IGNORE_ALL - 1});
    snax_arena_free(&scratch);
    return rc;
}

int snax_state_open_temporary(int *lock, const char **path, snax_arena *arena, const char *state, snax_error *error)
{
    char *folder = snax_path_join(arena, state, TEMPORARY "XXXXXX");
    const char *lock_path = mkdtemp(folder) ? snax_path_join(arena, folder, SNAX_STATE_LOCK) : NULL;
    const char *unlocked = snax_path_join(arena, folder, "unlocked");
    /* The lock gets its name only once it is held, so that no sweep takes the folder for abandoned. */
    *lock = lock_path ? open(unlocked, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (*lock < 0 || flock(*lock, LOCK_EX) < 0 || rename(unlocked, lock_path) < 0)
        return snax_error_from_errno(error, "cannot make a temporary state folder in %s", state);
    *path = folder;
    return 0;
}

void snax_state_sweep(const char *state)
{
    snax_arena scratch = {0};
    snax_strings names;
    snax_list_folder(&names, &scratch, state);
    SNAX_EACH (name, names) {
        const char *folder = snax_path_join(&scratch, state, *name);
        int lock = snax_text_starts_with(*name, TEMPORARY)
                       ? open(snax_path_join(&scratch, folder, SNAX_STATE_LOCK), O_RDWR | O_CLOEXEC)
                       : -1;
        if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
            snax_remove_tree(folder);
        if (lock >= 0)
            close(lock);
    }
    snax_arena_free(&scratch);
}
