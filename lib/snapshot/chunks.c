#include "lib/snapshot/chunks.h"

#include "lib/os/parallel.h"
#include "lib/wire.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW = 64 /* bytes that the rolling hash depends on */, LONGEST_IN_SHORTEST = 8, LONGEST_IN_STRETCH = 8 };

/* A chunk has at least 2^bits bytes, and as many again on average. */
static unsigned bits_for(uint64_t file_size)
{
    if (file_size <= 8ULL << 30)
        return 15;
    return file_size <= 128ULL << 30 ? 19 : 21;
}

/* SplitMix64, from 0. */
static void fill_gears(uint64_t gears[256])
{
    for (uint64_t i = 0; i < 256; i++) {
        uint64_t z = (i + 1) * 0x9E3779B97F4A7C15ULL;
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL;
        z = (z ^ z >> 27) * 0x94D049BB133111EBULL;
        gears[i] = z ^ z >> 31;
    }
}

static size_t first_length(const unsigned char *data, size_t size, unsigned bits, const uint64_t gears[256])
{
    size_t shortest = (size_t)1 << bits;
    if (size <= shortest)
        return size;
    uint64_t rolling = 0;
    for (size_t at = shortest - WINDOW; at < shortest; at++)
        rolling = (rolling << 1) + gears[data[at]];
    size_t length = shortest;
    for (uint64_t rare = 1ULL << (64 - bits); length < size && rolling >= rare; length++)
        rolling = (rolling << 1) + gears[data[length]];
    return length;
}

/* The part of the file that is in memory. */
typedef struct {
    unsigned char *data;
    uint64_t offset;
    size_t size, cut;
    snax_hasher *whole;
    snax_chunk chunks[LONGEST_IN_STRETCH * LONGEST_IN_SHORTEST];
    size_t count;
} stretch;

static snax_bytes bytes_of(const stretch *self, const snax_chunk *chunk)
{
    return (snax_bytes){self->data + (chunk->offset - self->offset), chunk->size};
}

/* Item 0 is all the chunks together. */
static void hash_slice(void *context, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    stretch *self = context;
    if (first == 0 && self->whole)
        snax_hash_add(self->whole, self->data, self->cut);
    for (snax_chunk *chunk = self->chunks + (first ? first - 1 : 0); chunk < self->chunks + end - 1; chunk++)
        chunk->hash = snax_hash_bytes(bytes_of(self, chunk).data, chunk->size);
}

int snax_chunks_cut(const snax_cutting *cutting)
{
    enum { WORTH_A_THREAD = 8 };
    uint64_t gears[256];
    unsigned bits = bits_for(cutting->for_size);
    size_t longest = (size_t)LONGEST_IN_SHORTEST << bits;
    size_t room = LONGEST_IN_STRETCH * longest;
    stretch self = {snax_realloc(NULL, room), cutting->from, .whole = cutting->whole};
    int64_t got = 1;
    fill_gears(gears);
    for (bool goes_on = true; goes_on && got > 0;) {
        while (self.size < room && (got = cutting->read(cutting->context, self.data + self.size, room - self.size,
                                                        self.offset + self.size)) > 0)
            self.size += (size_t)got;
        self.cut = self.count = 0;
        for (size_t left; (left = self.size - self.cut) >= (got ? longest : 1);) {
            size_t length = first_length(self.data + self.cut, left < longest ? left : longest, bits, gears);
            self.chunks[self.count++] = (snax_chunk){.offset = self.offset + self.cut, .size = length};
            self.cut += length;
        }
        snax_parallel(self.count + 1, self.count < WORTH_A_THREAD ? WORTH_A_THREAD : 1, hash_slice, &self);
        for (size_t i = 0; i < self.count && goes_on; i++)
            goes_on = cutting->on_chunk(cutting->context, &self.chunks[i], bytes_of(&self, &self.chunks[i]));
        self.offset += self.cut;
        self.size -= self.cut;
        memmove(self.data, self.data + self.cut, self.size);
    }
    free(self.data);
    return got < 0 ? -1 : 0;
}

void snax_chunk_put(snax_buffer *list, const snax_chunk *chunk)
{
    snax_put_hash(list, &chunk->hash);
    snax_put_number(list, chunk->size);
}

size_t snax_chunks_longest_list(uint64_t file_size)
{
    enum { LONGEST_ITEM = sizeof(snax_hash) + 4, MOST_ITEMS = 4 << 20 /* 16 TiB */ };
    uint64_t items = (file_size >> bits_for(file_size)) + 1;
    return (size_t)(items < MOST_ITEMS ? items : MOST_ITEMS) * LONGEST_ITEM;
}

int64_t snax_chunks_get(snax_chunks *out, snax_arena *arena, snax_bytes list, uint64_t file_size)
{
    snax_reader reader = {.rest = list};
    uint64_t covered = 0;
    *out = (snax_chunks){0};
    while (reader.rest.len) {
        snax_chunk chunk = {.hash = snax_get_hash(&reader), .offset = covered};
        chunk.size = snax_get_small(&reader, (unsigned)LONGEST_IN_SHORTEST << bits_for(file_size));
        if (!chunk.size || chunk.size > file_size - covered)
            return -1;
        covered += chunk.size;
        SNAX_PUSH(arena, *out, chunk);
    }
    return (int64_t)covered;
}
