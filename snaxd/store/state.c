#include "store/state.h"

#include "base/files.h"
#include "base/path.h"
#include "source/snapshot.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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
