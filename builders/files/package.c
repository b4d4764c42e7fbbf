/* package: published files and all that they refer to, as one ZIP that is the same whoever builds it, and when. */
#include "common/array.h"
#include "common/file_name.h"
#include "common/load_file.h"
#include "common/table.h"
#include "files/files.h"
#include "files/splice.h"

#include "common/param.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zip.h>
#include <zlib.h>

enum { DOS_1980_01_01 = 1 << 5 | 1, PLAIN_FILE = 0100644, EXECUTABLE_FILE = 0100755 };

typedef struct {
    const char *path;      /* first, for snax_compare_strings */
    const char *wanted_by; /* NULL for an input */
    size_t index;          /* of that input */
} member;

typedef struct {
    snax_job *job;
    member *members;
    size_t count;
    snax_table by_path;
} contents;

typedef struct {
    const contents *all;
    const char *path;
} path_key;

static bool has_path(const void *key, uint32_t place)
{
    const path_key *k = key;
    return strcmp(k->all->members[place].path, k->path) == 0;
}

static int add(contents *all, const char *path, const char *wanted_by)
{
    const path_key key = {all, path};
    uint32_t hash = snax_table_hash(snax_table_digest(path, strlen(path)), 0);
    if (snax_table_get(&all->by_path, hash, has_path, &key) != SNAX_TABLE_NONE)
        return 0;
    member *added = SNAX_APPEND(all->job, all->members, all->count);
    if (!added || !snax_table_reserve(&all->by_path, snax_allocator_of_job(all->job), all->count))
        return SNAX_ENOMEM;
    *added = (member){path, wanted_by, all->count - 1};
    snax_table_put(&all->by_path, hash, has_path, &key, all->count - 1);
    return 0;
}

static int follow(contents *all, member file)
{
    snax_names targets;
    int rc = snax_job_references(&targets, all->job, file.path);
    if (rc == SNAX_ENOTFOUND && file.wanted_by)
        return snax_job_fail(all->job, rc, "broken-reference",
                             "%s refers to %s, which is not published; make the graph build that, or keep it",
                             file.wanted_by, file.path);
    if (rc == SNAX_ENOTFOUND)
        return snax_job_fail(all->job, rc, "not-published",
                             "package takes published files; give it an <Output> node at the top of the graph");
    for (size_t i = 0; rc == 0 && i < targets.count; i++)
        rc = add(all, targets.items[i], file.path);
    return rc;
}

static int gather(contents *all)
{
    size_t inputs = snax_job_input_count(all->job);
    int rc = 0;
    for (size_t i = 0; i < inputs && rc == 0; i++)
        rc = add(all, snax_job_input(all->job, i)->path, NULL);
    for (size_t i = 0; i < all->count && rc == 0; i++)
        rc = follow(all, all->members[i]);
    if (rc == 0 && all->count > inputs)
        qsort(all->members, all->count, sizeof *all->members, snax_compare_strings);
    return rc;
}

static int key_of(snax_key *out, snax_job *job, const member *file)
{
    snax_key content;
    int rc = 0;
    if (file->wanted_by)
        rc = snax_job_source_key(&content, job, file->path);
    else
        content = snax_job_input_key(job, file->index);
    if (rc < 0)
        return rc;
    const snax_bytes named[] = {{content.bytes, sizeof content.bytes},
                                {(const unsigned char *)file->path, strlen(file->path)}};
    *out = snax_job_key(named, 2);
    return 0;
}

static bool add_entry(zip_t *archive, snax_job *job, const char *path)
{
    enum { WHOLE_FILE = 0, USUAL_LEVEL = 6 };
    bool deflate = snax_param_is(job, "compression", "deflate");
    const char *staged = snax_job_tool_path(job, path);
    struct stat status;
    zip_uint32_t mode = stat(staged, &status) == 0 && (status.st_mode & S_IXUSR) ? EXECUTABLE_FILE : PLAIN_FILE;
    zip_source_t *source = zip_source_file(archive, staged, 0, WHOLE_FILE);
    /* Told that a name is UTF-8, some versions of libzip flag even an ASCII one. All flag the others by themselves. */
    zip_int64_t added = source ? zip_file_add(archive, path, source, ZIP_FL_ENC_GUESS) : -1;
    if (added < 0) {
        zip_source_free(source);
        return false;
    }
    zip_uint64_t index = (zip_uint64_t)added;
    return zip_set_file_compression(archive, index, deflate ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                    deflate ? USUAL_LEVEL : 0) == 0 &&
           zip_file_set_dostime(archive, index, 0, DOS_1980_01_01, 0) == 0 &&
           zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, mode << 16) == 0;
}

/* Of the entries that are not made yet. From file to file, so that a whole game need not fit in memory. */
static int write_archive(const contents *all, const snax_zip_entry *entries, const char *name, const char *path)
{
    snax_job *job = all->job;
    for (size_t i = 0; i < all->count; i++) {
        const member *file = &all->members[i];
        int rc = entries[i].local.data ? 0
                 : file->wanted_by     ? snax_job_stage(job, file->path)
                                       : snax_job_stage_input(job, file->index);
        if (rc < 0)
            return rc;
    }
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    bool done = archive != NULL;
    for (size_t i = 0; done && i < all->count; i++)
        done = entries[i].local.data || add_entry(archive, job, all->members[i].path);
    if (done && zip_close(archive) == 0)
        return 0;
    int rc = snax_job_fail(job, SNAX_EIO, "io", "cannot write %s in the state folder: %s; check that its disk has room",
                           name, archive ? zip_strerror(archive) : "it cannot be made");
    zip_discard(archive);
    return rc;
}

/* libzip packs what the earlier archive lacks. One that is too large to be spliced is left to it whole. */
static int emit_archive(const contents *all, snax_zip_entry *entries, const char *name)
{
    snax_job *job = all->job;
    const char *path = snax_job_tool_path(job, snax_job_format(job, SNAX_TOOL_OUT "/%s", name));
    size_t reused = 0;
    for (size_t i = 0; i < all->count; i++)
        reused += entries[i].local.data != NULL;
    int rc = write_archive(all, entries, name, path);
    if (rc < 0)
        return rc;
    snax_bytes fresh = snax_map_file(path); /* libzip writes no archive of nothing */
    bool splices = snax_splice_take(entries, all->count, fresh);
    if (splices)
        rc = snax_splice_emit(job, name, entries, all->count);
    if (splices && reused)
        printf("packed %zu of %zu files\n", all->count - reused, all->count);
    snax_unmap_file(fresh);
    if (!splices && reused)
        rc = write_archive(all, memset(entries, 0, all->count * sizeof *entries), name, path);
    return splices || rc < 0 ? rc : snax_job_emit_tool_outputs(&(size_t){0}, job);
}

static const char *archive_name(snax_job *job)
{
    const snax_input *input = snax_job_input(job, 0);
    const char *name = snax_job_param(job, "name");
    if (!*name && !snax_job_is_grouped(job))
        name = input->name;
    if (*name)
        return snax_job_format(job, "%s.zip", name);
    if (strcmp(input->path, input->local_path) == 0)
        return "package.zip";
    char *dir = snax_job_format(job, "%.*s", (int)(strlen(input->path) - strlen(input->local_path) - 1), input->path);
    return snax_job_format(job, "%s.zip", snax_path_name(dir));
}

static int build(snax_job *job)
{
    enum { LONGEST_NAME = 240 }; /* libzip writes under a longer name first */
    const char *name = archive_name(job);
    if (strpbrk(name, "/\\") || strlen(name) > LONGEST_NAME)
        return snax_job_fail(
            job, SNAX_EINPUT, "bad-name",
            "\"%s\" is too long or holds a folder; give a plain `name`, and folders in the node's `output`", name);
    contents all = {.job = job};
    int rc = gather(&all);
    snax_zip_entry *entries = rc < 0 ? NULL : snax_job_alloc(job, all.count, sizeof *entries);
    if (!entries)
        return rc < 0 ? rc : SNAX_ENOMEM;
    for (size_t i = 0; rc == 0 && i < all.count; i++)
        rc = key_of(&entries[i].key, job, &all.members[i]);
    return rc < 0 || (rc = snax_splice_recall(entries, all.count, job)) < 0 ? rc : emit_archive(&all, entries, name);
}

static const char *libraries(void)
{
    static char versions[64];
    snprintf(versions, sizeof versions, "libzip %s, zlib %s", zip_libzip_version(), zlibVersion());
    return versions;
}

static const snax_param params[] = {
    {.name = "name",
     .type = SNAX_PARAM_TEXT,
     .help = "the archive's name, less .zip; by default that of its file or folder, or else \"package\""},
    {.name = "compression",
     .type = SNAX_PARAM_CHOICE,
     .fallback = "deflate",
     .choices = "deflate|store",
     .help = "store is quicker to build and to load, and larger"},
    {0},
};

const snax_builder snax_package_builder = {
    .name = "package",
    .version = 2,
    .flags = SNAX_BUILDER_READS_CHANGES,
    .summary = "Published files and all that they refer to, as a ZIP; for an Output node",
    .params = params,
    .libraries = libraries,
    .build = build,
};
