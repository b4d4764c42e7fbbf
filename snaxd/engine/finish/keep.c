/* Keeping the content of a snapshot's files, so that it depends neither on the cache, nor on the output folder, nor on
 * a commit that may be pushed away. */
#include "engine/finish/snapshot.h"

#include "engine/inputs/sources.h"
#include "lib/files.h"
#include "lib/os/parallel.h"
#include "lib/path.h"
#include "store/snapshots/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct {
    snax_new_content kept;
    const char *path;
} wanted;

typedef struct {
    snax_run *run;
    SNAX_ARRAY(wanted) items;
} keeping;

static bool is_sought(const wanted *item)
{
    return !item->kept.is_taken && !item->kept.write_error;
}

static void take_slice(void *context, size_t first, size_t end, unsigned lane)
{
    const keeping *self = context;
    const snax_run *run = self->run;
    snax_arena scratch = {0};
    const char *draft = snax_arena_format(&scratch, "%s/kept-%u", run->scratch, lane);
    for (wanted *item = self->items.items + first; item < self->items.items + end; item++) {
        const char *object = snax_object_path(&scratch, snax_cache_objects(run->cache), &item->kept.content.hash);
        if (item->kept.content.size > SNAX_SMALL_CONTENT)
            snax_contents_take(&item->kept, run->snapshots, object, NULL);
        if (is_sought(item) && !run->mode.on_the_side)
            snax_contents_take(&item->kept, run->snapshots, snax_path_join(&scratch, run->output->path, item->path),
                               draft);
        if (is_sought(item))
            snax_contents_take(&item->kept, run->snapshots, object, draft);
    }
    snax_arena_free(&scratch);
}

static void take_from_source(wanted *item, snax_arena *arena, snax_run *run)
{
    snax_claimed_file file;
    snax_error trouble;
    const snax_source *source =
        snax_claims_file(&file, arena, &run->store, item->path) ? snax_sources_origin(run, file.via) : NULL;
    if (!source)
        return;
    const char *copy = snax_path_join(arena, run->scratch, "kept-source");
    int fd = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    int rc = fd < 0 ? -1 : snax_sources_copy(run, source, &item->kept.content, fd, &trouble);
    if (fd < 0 || (rc < 0 && snax_error_is(&trouble, "io")))
        item->kept.write_error = errno;
    if (snax_close_after(fd, rc) == 0)
        snax_contents_take(&item->kept, run->snapshots, copy, snax_path_join(arena, run->scratch, "kept-0"));
    unlink(copy);
}

static int add(wanted *item, snax_arena *arena, snax_run *run, snax_error *error)
{
    if (is_sought(item))
        take_from_source(item, arena, run);
    errno = item->kept.write_error;
    if (errno)
        return snax_error_from_errno(error, "cannot keep a copy of %s in %s", item->path, run->request->state);
    if (!item->kept.is_taken)
        return snax_error_set(error, "changed", "%s changed before a copy of it was kept; build again", item->path);
    snax_contents_add(run->snapshots, &item->kept);
    return 0;
}

int snax_snapshot_keep(snax_run *run, const snax_snapshot_files *files, snax_error *error)
{
    enum { SLICE = 16 };
    snax_arena scratch = {0};
    snax_map seen = {0};
    keeping self = {.run = run};
    SNAX_EACH (file, *files) {
        const snax_content *content = &file->content;
        if (snax_hash_is_zero(&content->hash) || snax_contents_have(run->snapshots, &content->hash) ||
            !snax_map_add(&seen, snax_hash_hex(&content->hash).text))
            continue;
        unsigned char *room = content->size > SNAX_SMALL_CONTENT ? NULL : snax_arena_alloc(&scratch, content->size + 1);
        SNAX_PUSH(&scratch, self.items, (wanted){{*content, .bytes = room}, file->path});
    }
    snax_parallel(self.items.count, SLICE, take_slice, &self);
    int rc = 0;
    for (size_t i = 0; i < self.items.count && rc == 0; i++)
        rc = add(&self.items.items[i], &scratch, run, error);
    snax_map_free(&seen);
    snax_arena_free(&scratch);
    return rc;
}
