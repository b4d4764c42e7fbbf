#include "lib/memory.h"

#include "lib/os/shortage.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct snax_arena_block {
    struct snax_arena_block *older, *newer;
    size_t used, size;
    max_align_t data[];
};

#ifdef __SANITIZE_ADDRESS__
enum { FIRST_BLOCK = 0, LARGEST_BLOCK = 0 }; /* a block per object, so the sanitizer sees each */
#else
enum { FIRST_BLOCK = 960, LARGEST_BLOCK = 64 * 1024 };
#endif

static void *or_die(void *memory)
{
    if (!memory)
        snax_out_of_memory();
    return memory;
}

void *snax_alloc(size_t size)
{
    return or_die(calloc(1, size ? size : 1));
}

void *snax_realloc(void *memory, size_t size)
{
    return or_die(realloc(memory, size ? size : 1));
}

char *snax_strdup(const char *text)
{
    return or_die(strdup(text));
}

char *snax_format(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return or_die(length < 0 ? NULL : text);
}

static struct snax_arena_block *add_block(snax_arena *arena, size_t needed)
{
    struct snax_arena_block *newest = arena->newest;
    size_t usual = newest ? 2 * newest->size : FIRST_BLOCK;
    if (usual > LARGEST_BLOCK)
        usual = LARGEST_BLOCK;
    bool oversized = needed > usual;
    /* The others are cleared as they are used, which is mostly little; and only malloc has a cache for each thread. */
    struct snax_arena_block *block = oversized ? calloc(1, sizeof *block + needed) : malloc(sizeof *block + usual);
    if (!block)
        return NULL;
    block->size = oversized ? needed : usual;
    /* A block filled by one object goes behind the newest, whose free space stays in use. */
    struct snax_arena_block **link = oversized && newest ? &newest->older : &arena->newest;
    block->newer = link == &arena->newest ? NULL : newest;
    block->older = *link;
    if (block->older)
        block->older->newer = block;
    *link = block;
    return block;
}

void *snax_arena_try_alloc(snax_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    struct snax_arena_block *block = arena->newest;
    size_t start = block ? (block->used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1) : 0;
    if (!block || start + size > block->size) {
        block = add_block(arena, size);
        if (!block)
            return NULL;
        start = 0;
    }
    block->used = start + size;
    return size > LARGEST_BLOCK ? block->data : memset((char *)block->data + start, 0, size);
}

void *snax_arena_alloc(snax_arena *arena, size_t size)
{
    return or_die(snax_arena_try_alloc(arena, size));
}

static void *alloc_from_arena(void *arena, size_t count, size_t size)
{
    size_t total;
    return snax_arena_alloc(arena, __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

snax_allocator snax_allocator_of_arena(snax_arena *arena)
{
    return (snax_allocator){alloc_from_arena, arena};
}

void *snax_arena_copy(snax_arena *arena, const void *data, size_t size)
{
    void *copy = snax_arena_alloc(arena, size + 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *snax_arena_strdup(snax_arena *arena, const char *text)
{
    return text ? snax_arena_copy(arena, text, strlen(text)) : NULL;
}

char *snax_arena_vformat(snax_arena *arena, const char *format, va_list args)
{
    char first_try[256];
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(first_try, sizeof first_try, format, args);
    size_t size = length < 0 ? 0 : (size_t)length;
    char *text = snax_arena_alloc(arena, size + 1);
    if (size < sizeof first_try)
        memcpy(text, first_try, size);
    else
        vsnprintf(text, size + 1, format, again);
    va_end(again);
    return text;
}

char *snax_arena_format(snax_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = snax_arena_vformat(arena, format, args);
    va_end(args);
    return text;
}

/* What leads to the block that a large object has to itself. NULL for a small one, or another arena's newest. */
static struct snax_arena_block **link_to(snax_arena *arena, void *memory, size_t size)
{
    if (!memory || size <= LARGEST_BLOCK)
        return NULL;
    struct snax_arena_block *block = (void *)((char *)memory - offsetof(struct snax_arena_block, data));
    return block->newer ? &block->newer->older : arena->newest == block ? &arena->newest : NULL;
}

void snax_arena_release(snax_arena *arena, void *memory, size_t size)
{
    struct snax_arena_block **link = link_to(arena, memory, size), *block = link ? *link : NULL;
    if (!block)
        return;
    *link = block->older;
    if (block->older)
        block->older->newer = block->newer;
    free(block);
}

void *snax_arena_try_resize(snax_arena *arena, void *memory, size_t size, size_t new_size)
{
    struct snax_arena_block **link = link_to(arena, memory, size), *block;
    if (!link) {
        void *moved = snax_arena_try_alloc(arena, new_size);
        return moved && size ? memcpy(moved, memory, size < new_size ? size : new_size) : moved;
    }
    if (new_size > SIZE_MAX / 2 || !(block = realloc(*link, sizeof *block + new_size)))
        return NULL;
    block->used = block->size = new_size;
    if (block->older)
        block->older->newer = block;
    *link = block;
    return block->data;
}

void snax_arena_free(snax_arena *arena)
{
    struct snax_arena_block *block = arena->newest;
    arena->newest = NULL; /* first, as the arena may live in one of its own blocks */
    while (block) {
        struct snax_arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void *snax_array_grow(snax_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 2;
    if (!arena)
        return snax_realloc(items, *capacity * item_size);
    void *larger = snax_arena_alloc(arena, *capacity * item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

void snax_array_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    size_t in_order = 1; /* most are sorted already */
    for (char *item = items; in_order < count && compare(item, item + item_size) <= 0; item += item_size)
        in_order++;
    if (in_order < count)
        qsort(items, count, item_size, compare);
}

bool snax_strings_have(snax_strings strings, const char *text)
{
    SNAX_EACH (one, strings)
        if (strcmp(*one, text) == 0)
            return true;
    return false;
}

int snax_compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}
