/* chunks.h: large files in pieces whose ends depend on the bytes around them, so that an edit changes only the pieces
 * that it touches. Stores hold these pieces, so where they end must never change. Safe on any thread. */
#pragma once

#include "lib/buffer.h"
#include "lib/hash.h"

/* A file of up to this many bytes is not cut. */
enum { SNAX_LARGEST_WHOLE_FILE = 256 << 10 };

typedef struct {
    snax_hash hash;
    uint64_t offset, size;
} snax_chunk;

typedef SNAX_ARRAY(snax_chunk) snax_chunks;

typedef struct {
    /* The size of the file that the chunks are for, which says how large they are: 64 KiB on average up to 8 GiB. */
    uint64_t for_size;
    uint64_t from; /* 0, or where a chunk ended */
    /* Gives the number of bytes read, 0 at the end, or -1. */
    int64_t (*read)(void *context, void *out, size_t size, uint64_t offset);
    /* In order. The bytes last until it returns; false ends the cutting. */
    bool (*on_chunk)(void *context, const snax_chunk *chunk, snax_bytes bytes);
    void *context;
    snax_hasher *whole; /* gets the bytes too, on another core; or NULL */
} snax_cutting;

/* Hashes on all cores, but calls back on the caller's thread. -1 if a read failed. */
int snax_chunks_cut(const snax_cutting *cutting);

/* A list is its chunks, in order. */
void snax_chunk_put(snax_buffer *list, const snax_chunk *chunk);
/* The most bytes that the list of such a file can have. */
size_t snax_chunks_longest_list(uint64_t file_size);
/* Reads untrusted bytes. Returns how much of the file they cover, or -1 if they are no list of it. */
int64_t snax_chunks_get(snax_chunks *out, snax_arena *arena, snax_bytes list, uint64_t file_size);
