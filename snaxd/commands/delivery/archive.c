#include "commands/delivery/archive.h"

#include "lib/files.h"
#include "store/snapshots/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { BLOCK = 256 << 10 };

static int refuse_damaged(const snax_snapshot_file *file, snax_error *error)
{
    return snax_error_set(error, "damaged", "the kept copy of %s is damaged; mend it with `snax verify --repair`",
                          file->path);
}

static int refuse_missing(const snax_snapshot_file *file, snax_error *error)
{
    return snax_error_set(error, "not-found",
                          "the snapshot no longer has the content of %s; choose a newer one, or if this is the "
                          "latest, run `snax verify --repair`",
                          file->path);
}

static int add_last_block(snax_zip *zip, const snax_snapshot_file *file, snax_bytes block, snax_hash found,
                          snax_error *error)
{
    return snax_hash_equal(&found, &file->content.hash) ? snax_zip_add(zip, block, error) : refuse_damaged(file, error);
}

static int add_large(snax_zip *zip, const snax_snapshot_file *file, int fd, unsigned char *room, snax_error *error)
{
    snax_hasher *hasher = snax_hash_begin();
    snax_bytes block = {room, 0};
    int rc = 0;
    for (uint64_t left = file->content.size; left && rc == 0;) {
        block.len = left < BLOCK ? left : BLOCK;
        left -= block.len;
        ssize_t got = read(fd, room, block.len);
        snax_hash_add(hasher, room, block.len);
        if (got < 0)
            rc = snax_error_from_errno(error, "cannot read the kept copy of %s", file->path);
        else if ((size_t)got < block.len)
            rc = refuse_damaged(file, error);
        else if (left)
            rc = snax_zip_add(zip, block, error);
    }
    snax_hash found = snax_hash_finish(hasher);
    return rc < 0 ? -1 : add_last_block(zip, file, block, found, error);
}

static int add_file(snax_zip *zip, snax_arena *scratch, snax_snapshots *snapshots, const snax_snapshot_file *file,
                    unsigned char *room, snax_error *error)
{
    snax_kept_content kept;
    if (!snax_contents_find(&kept, scratch, snapshots, &file->content.hash))
        return snax_snapshots_check(snapshots, error) < 0 ? -1 : refuse_missing(file, error);
    snax_zip_begin(zip, file->path, file->content.size, file->content.executable);
    if (!kept.file)
        return add_last_block(zip, file, kept.bytes, snax_hash_bytes(kept.bytes.data, kept.bytes.len), error);
    int fd = open(kept.file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? refuse_missing(file, error)
                               : snax_error_from_errno(error, "cannot read the kept copy of %s", file->path);
    int rc = add_large(zip, file, fd, room, error);
    snax_close(fd);
    return rc;
}

int snax_archive_write(snax_zip *zip, snax_snapshots *snapshots, const snax_snapshot_files *files, snax_error *error)
{
    unsigned char *room = snax_alloc(BLOCK);
    int rc = 0;
    snax_contents_read_once(snapshots);
    for (size_t i = 0; i < files->count && rc == 0; i++) {
        snax_arena scratch = {0};
        rc = add_file(zip, &scratch, snapshots, &files->items[i], room, error);
        snax_arena_free(&scratch);
    }
    free(room);
    return rc < 0 ? -1 : snax_zip_finish(zip, error);
}
