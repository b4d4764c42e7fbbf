#include "store/snapshots/chunk_lists.h"

#include "lib/files.h"
#include "lib/snapshot/chunks.h"
#include "lib/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { PART = 64 << 20 };

typedef struct {
    int fd;
    snax_buffer *list;
    uint64_t covered, until;
} listing;

static int64_t read_file(void *context, void *out, size_t size, uint64_t offset)
{
    return pread(((listing *)context)->fd, out, size, (off_t)offset);
}

static bool add_chunk(void *context, const snax_chunk *chunk, snax_bytes bytes)
{
    listing *self = context;
    snax_chunk_put(self->list, chunk);
    self->covered += bytes.len;
    return self->covered < self->until;
}

/* The file ends with the hash of the rest. Returns how much the list covers. */
static uint64_t load(snax_buffer *list, snax_arena *arena, int fd, uint64_t size)
{
    snax_chunks chunks;
    int64_t covered = 0;
    if (snax_read_all(list, fd, snax_chunks_longest_list(size) + sizeof(snax_hash)) == 0 &&
        list->len > sizeof(snax_hash)) {
        size_t length = list->len - sizeof(snax_hash);
        snax_hash hash = snax_hash_bytes(list->data, length);
        if (memcmp(&hash, list->data + length, sizeof hash) == 0)
            covered = snax_chunks_get(&chunks, arena, (snax_bytes){(unsigned char *)list->data, length}, size);
    }
    snax_buffer_resize(list, covered > 0 ? list->len - sizeof(snax_hash) : 0);
    return covered > 0 ? (uint64_t)covered : 0;
}

static bool save(int fd, const snax_buffer *list)
{
    snax_hash hash = snax_hash_bytes(snax_buffer_text(list), list->len);
    return lseek(fd, 0, SEEK_SET) == 0 && snax_write_all(fd, snax_buffer_text(list), list->len) == 0 &&
           snax_write_all(fd, &hash, sizeof hash) == 0 && ftruncate(fd, (off_t)(list->len + sizeof hash)) == 0;
}

static int cut_until(listing *self, uint64_t size, uint64_t until)
{
    self->until = until < size ? until : size;
    if (snax_chunks_cut(&(snax_cutting){size, self->covered, read_file, add_chunk, self, NULL}) < 0)
        return -1;
    errno = ENOENT; /* one that has lost its end is as good as gone */
    return self->covered < self->until || self->covered > size ? -1 : 0;
}

int snax_chunk_list_extend(snax_buffer *list, const snax_kept_content *kept)
{
    listing self = {open(kept->file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), .list = list};
    if (self.fd < 0)
        return -1;
    snax_arena scratch = {0};
    int saved = open(snax_arena_format(&scratch, "%s.chunks", kept->file),
                     O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    int rc = 0;
    /* Of many who want it at once, one does the work. */
    if (saved < 0 || flock(saved, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
        self.covered = load(list, &scratch, saved, kept->size);
        if (self.covered < kept->size) {
            rc = cut_until(&self, kept->size, self.covered + PART);
            if (rc == 0 && !save(saved, list) && self.covered < kept->size)
                rc = cut_until(&self, kept->size, kept->size);
        }
    }
    snax_close(saved);
    snax_close(self.fd);
    snax_arena_free(&scratch);
    return rc < 0 ? -1 : self.covered == kept->size;
}
