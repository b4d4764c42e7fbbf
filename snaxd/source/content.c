/* The bytes behind a source tree's entries, with Git LFS pointers seen through. */
#include "source/backend.h"

#include "lib/files.h"
#include "lib/integrity/check.h"
#include "lib/path.h"
#include "source/git_command.h"
#include "source/lfs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

static int open_blob(snax_blob *out, const snax_source_tree *tree, const snax_place *place, snax_error *error)
{
    snax_arena scratch = {0};
    *out = (snax_blob){.fd = -1};
    int rc = tree->backend->open(out, tree, snax_source_tree_project_path(&scratch, tree, place), place->entry, error);
    snax_arena_free(&scratch);
    return rc;
}

/* Fails if the blob was cut short, which outweighs whatever was made of its bytes. */
static int close_blob(snax_blob *blob, snax_error *error)
{
    snax_close(blob->fd);
    snax_object_free(&blob->object);
    return blob->stream ? snax_blob_stream_close(blob->stream, error) : 0;
}

static int identify_bytes(snax_identity *out, snax_bytes bytes, snax_error *error)
{
    snax_lfs_verdict verdict = snax_lfs_parse(&out->content, bytes);
    if (verdict == SNAX_LFS_UNUSABLE)
        return snax_error_set(
            error, "lfs-pointer",
            "it is a Git LFS pointer that is damaged or needs an LFS extension; commit the real file again");
    out->lfs = verdict == SNAX_LFS_POINTER;
    if (!out->lfs)
        out->content = (snax_content){snax_hash_bytes(bytes.data, bytes.len), .size = bytes.len};
    return 0;
}

static int identify_file(snax_identity *out, snax_stamp *stamp, int fd, const char *path, snax_error *error)
{
    struct stat before;
    struct stat after;
    snax_buffer small = {0};
    if (fstat(fd, &before) < 0)
        return snax_error_from_errno(error, "cannot read %s", path);
    bool holds = snax_stamp_will_hold(fd, &before);
    bool may_be_pointer = before.st_size <= SNAX_LFS_MAX_POINTER;
    int rc = may_be_pointer
                 ? snax_read_all(&small, fd, SIZE_MAX - 1)
                 : snax_checked_copy(&out->content, &(snax_content){.size = (uint64_t)before.st_size}, fd, -1);
    if (rc < 0 || fstat(fd, &after) < 0) {
        rc = snax_error_from_errno(error, "cannot read %s", path);
    } else {
        snax_stamp first = snax_stamp_of(&before);
        snax_stamp last = snax_stamp_of(&after);
        if (holds && snax_stamp_matches(&first, &last))
            *stamp = first;
        rc = may_be_pointer ? identify_bytes(out, snax_buffer_bytes(&small), error) : 0;
    }
    snax_buffer_free(&small);
    return rc;
}

/* Even a pointer comes this way, if git stores it as a delta of something large. */
static int identify_stream(snax_identity *out, const snax_source_tree *tree, const snax_place *place, int fd,
                           snax_error *error)
{
    if (snax_checked_copy(&out->content, &(snax_content){.size = UINT64_MAX}, fd, -1) < 0)
        return snax_error_from_errno(error, "cannot read %s", place->path);
    if (out->content.size > SNAX_LFS_MAX_POINTER)
        return 0;
    snax_buffer small = {0};
    int rc = snax_source_tree_read(&small, tree, place, SNAX_LFS_MAX_POINTER, error) < 0
                 ? -1
                 : identify_bytes(out, snax_buffer_bytes(&small), error);
    snax_buffer_free(&small);
    return rc;
}

int snax_source_tree_identify(snax_identity *out, snax_stamp *stamp, const snax_source_tree *tree,
                              const snax_place *place, snax_error *error)
{
    snax_blob blob;
    *out = (snax_identity){0};
    *stamp = (snax_stamp){0};
    int rc = open_blob(&blob, tree, place, error);
    if (rc == 0 && blob.fd >= 0 && !blob.stream) {
        rc = identify_file(out, stamp, blob.fd, place->path, error);
    } else if (rc == 0) {
        *stamp = place->entry->stamp;
        rc = blob.stream ? identify_stream(out, tree, place, blob.fd, error)
                         : identify_bytes(out, blob.object.bytes, error);
    }
    return close_blob(&blob, error) < 0 ? -1 : rc;
}

char *snax_source_tree_locate(snax_arena *arena, const snax_source_tree *tree, const snax_place *place,
                              const snax_identity *identity)
{
    const snax_repository *repository = place->entry->home->repository;
    if (identity->lfs)
        return repository ? snax_lfs_object_path(arena, repository->lfs, &identity->content.hash) : NULL;
    if (snax_source_tree_commit(tree))
        return NULL;
    return snax_path_join(arena, tree->root, snax_source_tree_project_path(arena, tree, place));
}

bool snax_source_tree_has(const snax_source_tree *tree, const snax_place *place, const snax_identity *identity)
{
    const snax_repository *repository = place->entry->home->repository;
    if (!identity->lfs) {
        if (!snax_source_tree_commit(tree) || !repository->promisor)
            return true;
        snax_oid id = snax_stamp_oid(&place->entry->stamp);
        return snax_object_exists(repository, &id);
    }
    snax_arena scratch = {0};
    const char *object = snax_source_tree_locate(&scratch, tree, place, identity);
    bool present = object && access(object, F_OK) == 0;
    snax_arena_free(&scratch);
    return present;
}

int snax_source_tree_copy(const snax_source_tree *tree, const snax_place *place, const snax_identity *identity, int fd,
                          snax_error *error)
{
    snax_arena scratch = {0};
    snax_blob blob = {.fd = -1};
    snax_content copied = {0};
    int outcome = 0;
    if (identity->lfs) {
        const char *object = snax_source_tree_locate(&scratch, tree, place, identity);
        blob.fd = object ? open(object, O_RDONLY | O_CLOEXEC) : -1;
    } else {
        open_blob(&blob, tree, place, error);
    }
    if (blob.fd >= 0) {
        outcome = snax_checked_copy(&copied, &identity->content, blob.fd, fd);
    } else if (blob.object.bytes.data) {
        copied.hash = snax_hash_bytes(blob.object.bytes.data, blob.object.bytes.len);
        outcome = fd >= 0 && snax_write_all(fd, blob.object.bytes.data, blob.object.bytes.len) < 0
                      ? SNAX_COPY_WRITE_FAILED
                      : 0;
    }
    int rc = 0;
    if (outcome == SNAX_COPY_WRITE_FAILED)
        rc = snax_error_from_errno(error, "cannot write a copy of %s", place->path);
    else if (outcome < 0 || !snax_hash_equal(&copied.hash, &identity->content.hash))
        rc = snax_error_set(error, "changed", "%s changed while it was being read; build again", place->path);
    snax_arena_free(&scratch);
    /* A damaged object counts as changed: identifying it again then names the cause. */
    snax_error cause;
    if (close_blob(&blob, &cause) < 0 && rc < 0 && snax_error_is(&cause, "io"))
        *error = cause;
    return rc;
}

int snax_source_tree_read(snax_buffer *out, const snax_source_tree *tree, const snax_place *place, size_t limit,
                          snax_error *error)
{
    snax_blob blob;
    int rc = open_blob(&blob, tree, place, error);
    if (rc < 0 && snax_error_is(error, "absent")) {
        snax_buffer said = {0};
        snax_source_tree_fetch(tree, &(snax_wanted){*place, false}, 1, &said);
        rc = open_blob(&blob, tree, place, error);
        snax_buffer_free(&said);
    }
    if (rc < 0)
        return rc;
    bool too_large = blob.object.bytes.len > limit;
    if (blob.fd < 0 && !too_large)
        snax_buffer_add(out, blob.object.bytes.data, blob.object.bytes.len);
    else if (blob.fd >= 0 && snax_read_all(out, blob.fd, limit) < 0 && !(too_large = errno == EFBIG))
        rc = snax_error_from_errno(error, "cannot read %s", place->path);
    if (too_large)
        rc = snax_error_set(error, "too-large",
                            "%s is larger than the limit of %zu bytes; check that it is the right file", place->path,
                            limit);
    return close_blob(&blob, error) < 0 ? -1 : rc;
}

uint64_t snax_source_tree_size(const snax_source_tree *tree, const snax_place *place)
{
    const snax_entry *entry = place->entry;
    const snax_repository *repository = entry->home->repository;
    snax_oid id = snax_stamp_oid(&entry->stamp);
    bool in_commit = snax_source_tree_commit(tree);
    if (entry->kind != SNAX_ENTRY_FILE || (in_commit && repository->promisor))
        return 0;
    uint64_t size = in_commit ? snax_object_size(repository, &id) : snax_stamp_size(&entry->stamp);
    snax_buffer small = {0};
    snax_content pointed;
    snax_error unused;
    bool is_pointer = size >= SNAX_LFS_MIN_POINTER && size <= SNAX_LFS_MAX_POINTER &&
                      snax_source_tree_read(&small, tree, place, size, &unused) == 0 &&
                      snax_lfs_parse(&pointed, snax_buffer_bytes(&small)) == SNAX_LFS_POINTER;
    snax_buffer_free(&small);
    return is_pointer ? pointed.size : size;
}

static int read_link(snax_buffer *out, const snax_source_tree *tree, const snax_place *place, snax_error *error)
{
    if (snax_source_tree_commit(tree))
        return snax_source_tree_read(out, tree, place, PATH_MAX, error);
    snax_arena scratch = {0};
    ssize_t length = readlinkat(tree->root_fd, snax_source_tree_project_path(&scratch, tree, place),
                                snax_buffer_reserve(out, PATH_MAX), PATH_MAX);
    int rc = length < 0 ? snax_error_from_errno(error, "cannot read the link %s", place->path) : 0;
    snax_buffer_resize(out, length < 0 ? 0 : (size_t)length);
    snax_arena_free(&scratch);
    return rc;
}

int snax_source_tree_follow(const char **out, snax_arena *arena, const snax_source_tree *tree, const snax_place *link,
                            snax_error *error)
{
    snax_buffer text = {0};
    *out = NULL;
    if (read_link(&text, tree, link, error) == 0) {
        const char *target = snax_buffer_text(&text);
        if (*target != '/')
            *out = snax_path_clean(arena, snax_path_join(arena, snax_path_folder(arena, link->path), target));
        snax_error_set(
            error, "symlink",
            "%s is a symbolic link to \"%s\", which is not a file among the sources; put the real thing in its place",
            link->path, target);
    }
    snax_buffer_free(&text);
    return *out ? 0 : -1;
}

/* ---- Fetching what a partial clone or Git LFS has left on the remote ---- */

static void fetch_from(const snax_repository *repository, const snax_source_tree *tree, const snax_wanted *wanted,
                       size_t count, snax_buffer *said)
{
    snax_arena scratch = {0};
    snax_buffer ids = {0};
    snax_strings paths = {0};
    for (const snax_wanted *item = wanted; item < wanted + count; item++) {
        snax_oid id = snax_stamp_oid(&item->place.entry->stamp);
        if (item->place.entry->home->repository != repository)
            continue;
        if (item->lfs)
            SNAX_PUSH(&scratch, paths,
                      snax_repository_path(&scratch, repository,
                                           snax_source_tree_project_path(&scratch, tree, &item->place)));
        else
            snax_buffer_format(&ids, "%s\n", snax_oid_hex(repository, &id).text);
    }
    if (ids.len)
        snax_git_fetch_objects(said, repository, ids.data);
    snax_git_fetch_lfs(said, repository, &paths);
    snax_buffer_free(&ids);
    snax_arena_free(&scratch);
}

void snax_source_tree_fetch(const snax_source_tree *tree, const snax_wanted *wanted, size_t count, snax_buffer *said)
{
    for (size_t i = 0; i < count && snax_source_tree_commit(tree); i++) {
        const snax_repository *repository = wanted[i].place.entry->home->repository;
        size_t first = 0;
        while (wanted[first].place.entry->home->repository != repository)
            first++;
        if (first == i)
            fetch_from(repository, tree, wanted + i, count - i, said);
    }
}

int snax_source_tree_explain_missing(const snax_source_tree *tree, bool lfs, const char *said, snax_error *error)
{
    if (!lfs)
        return snax_error_set(error, "git", "this partial clone lacks it and cannot fetch it (%s); check its remote",
                              said);
    if (!snax_source_tree_commit(tree))
        return snax_error_set(error, "lfs-missing",
                              "it is only a Git LFS pointer, not the file itself; run `git lfs pull`, or put the real "
                              "file in its place");
    return snax_error_set(
        error, "lfs-missing",
        "it is a Git LFS pointer whose content is not in this clone (%s); have its author run `git lfs "
        "push --all`, or commit the real file again",
        *said ? said : "there is no remote that has it");
}
