/* file.h: a .blend file as checked structs, whose fields are found by name in the file's own description (its SDNA).
 *
 * Nothing here fails step by step. A field that this version of Blender lacks gives the fallback, and so does any
 * field of an absent struct, so calls can be chained. Whatever cannot be right is noted in file->problem, which keeps
 * the first note: look at it once, when done. A pointer that leads nowhere is only absent, since Blender saves many.
 *
 * Field names are bare ("mat", not "**mat"), as the file spells them; "id.name" reaches into an embedded struct.
 * Memory: all comes from the allocator, or lies in the bytes given; there is nothing to close. */
#pragma once

#include "common/bytes.h"
#include "common/failure.h"
#include "common/table.h"

#include <snax/builder.h>
#include <stdint.h>

#define SNAX_BLEND_MAX_UNPACKED ((size_t)2 << 30)
enum { SNAX_BLEND_GROWTH = 20 }; /* the memory to reserve for each byte of a file */

typedef struct snax_blend_type snax_blend_type;

typedef struct {
    char code[5];              /* "OB", "ME", "LI", "ID" (stands for a linked one), "GLOB", "DATA" and so on */
    uint8_t few;               /* of an owner: how many blocks it and its DATA are, or 0 if they are many */
    uint32_t owner;            /* the place among the blocks of the last one up to here that is not DATA */
    uint32_t type;             /* among the SDNA's structs; 0 for plain data */
    uint64_t address;          /* what pointers to it hold */
    const unsigned char *data; /* not aligned */
    size_t size;
} snax_blend_block;

typedef struct {
    unsigned version;        /* 279 for 2.79, 304 for 3.4, 500 for 5.0; 0 if not even the header could be read */
    const char *compression; /* "gzip", "zstd" or NULL */
    unsigned pointer_size;
    bool big_endian;
    snax_failure problem;     /* in ASCII */
    snax_blend_block *blocks; /* in the file's order */
    size_t block_count;

    snax_allocator allocator;
    struct snax_blend_sdna *sdna;
    snax_table by_address; /* of data-blocks, and of DATA whose owner has many */
} snax_blend_file;

/* One struct, all of whose bytes are in the file. It is absent when data is NULL, as when zeroed. Two are the same
 * struct when data is equal. */
typedef struct {
    snax_blend_file *file;
    const snax_blend_type *type;
    const unsigned char *data;
    uint32_t block; /* its place among the file's blocks, which suits a table of what has been seen */
    uint32_t count; /* of structs in its array, from this one on */
} snax_blend_struct;

/* ---- Files ---- */

/* Whether bytes start as a .blend does, compressed or not. Any gzip or zstd file does. */
bool snax_blend_has_magic(snax_bytes bytes);
/* Returns file->problem.error. Structs point to *file, so it must stay where it is. */
int snax_blend_open(snax_blend_file *file, snax_bytes bytes, snax_allocator allocator);
/* From the file's allocator. Lack of memory is noted as the file's problem. */
void *snax_blend_alloc(snax_blend_file *file, size_t count, size_t size);
bool snax_blend_reserve(snax_blend_file *file, snax_table *table, size_t count);

/* Each notes a problem, unless there is one already, and returns the problem's error. */
int snax_blend_fail(snax_blend_file *file, const char *code, const char *format, ...) SNAX_PRINTF(3);
int snax_blend_damaged(snax_blend_file *file, const char *evidence);
int snax_blend_truncated(snax_blend_file *file);
int snax_blend_out_of_memory(snax_blend_file *file);

/* for (snax_blend_struct object = {0}; snax_blend_next_block(&object, file, "OB");)
 * A NULL code stands for every data-block, which is what has a two-letter code. */
bool snax_blend_next_block(snax_blend_struct *at, snax_blend_file *file, const char *code);
size_t snax_blend_count_blocks(snax_blend_file *file, const char *code);

/* ---- Structs ---- */

/* "" for an absent struct. */
const char *snax_blend_type_name(snax_blend_struct s);
bool snax_blend_is(snax_blend_struct s, const char *type_name);
/* The code of the block that it lies in; "" for an absent struct. */
const char *snax_blend_code(snax_blend_struct s);
/* The name of a data-block, or of what a stand-in stands for, less its code. Not checked to be UTF-8. */
const char *snax_blend_name(snax_blend_struct s);
/* The struct so many places on in its array; absent past the end. */
snax_blend_struct snax_blend_at(snax_blend_struct s, size_t index);
/* The same bytes as another type; absent if the file has no such type or the block is too short for it. */
snax_blend_struct snax_blend_cast(snax_blend_struct s, const char *type_name);

/* ---- Fields ---- */

bool snax_blend_has(snax_blend_struct s, const char *field);
/* Any type of number reads as either. char is unsigned. A number that is not finite gives the fallback. */
int64_t snax_blend_int(snax_blend_struct s, const char *field, int64_t fallback);
double snax_blend_real(snax_blend_struct s, const char *field, double fallback);
/* Up to count numbers of an array of any dimensions, as they are, finite or not. Returns how many; leaves the rest. */
size_t snax_blend_floats(float *out, size_t count, snax_blend_struct s, const char *field);
/* A char array, or what a pointer leads to. "" if absent. Not checked to be UTF-8. */
const char *snax_blend_text(snax_blend_struct s, const char *field);
/* An embedded struct, or what a pointer leads to; of an array, the first. A target has the type that its block
 * states, so a void * or an ID * gives the real thing. */
snax_blend_struct snax_blend_get(snax_blend_struct s, const char *field);
/* Whether a pointer is other than NULL, even if it leads nowhere. */
bool snax_blend_is_set(snax_blend_struct s, const char *field);
/* Follows one of an array of pointers, be it `*mtex[18]` or `**mat`. Absent past the end. */
snax_blend_struct snax_blend_get_nth(snax_blend_struct s, const char *field, size_t index);
/* All of the block that a pointer leads to, with no NUL after it. Empty if absent. */
snax_bytes snax_blend_bytes(snax_blend_struct s, const char *field);

/* Goes through a linked list, such as an object's "modifiers". A list that runs in a circle is damage, and all lists
 * are empty once the file has a problem. */
typedef struct {
    snax_blend_struct next;
    size_t steps;
} snax_blend_list;
snax_blend_list snax_blend_list_of(snax_blend_struct s, const char *field);
bool snax_blend_next(snax_blend_struct *out, snax_blend_list *list);

/* ---- Plain data, in the file's byte order ---- */

static inline uint16_t snax_blend_u16(const snax_blend_file *file, const unsigned char *at)
{
    return (uint16_t)(file->big_endian ? at[0] << 8 | at[1] : at[1] << 8 | at[0]);
}

static inline uint32_t snax_blend_u32(const snax_blend_file *file, const unsigned char *at)
{
    uint32_t little = (uint32_t)at[3] << 24 | (uint32_t)at[2] << 16 | (uint32_t)at[1] << 8 | at[0];
    return file->big_endian ? __builtin_bswap32(little) : little;
}

static inline uint64_t snax_blend_u64(const snax_blend_file *file, const unsigned char *at)
{
    uint64_t first = snax_blend_u32(file, at), second = snax_blend_u32(file, at + 4);
    return file->big_endian ? first << 32 | second : second << 32 | first;
}

static inline float snax_blend_f32(const snax_blend_file *file, const unsigned char *at)
{
    return float_of_bits(snax_blend_u32(file, at));
}

static inline double snax_blend_f64(const snax_blend_file *file, const unsigned char *at)
{
    return double_of_bits(snax_blend_u64(file, at));
}

/* Of 2, 4 or 8 bytes, or else the first. */
static inline uint64_t snax_blend_unsigned(const snax_blend_file *file, const unsigned char *at, size_t size)
{
    return size == 8   ? snax_blend_u64(file, at)
           : size == 4 ? snax_blend_u32(file, at)
           : size == 2 ? snax_blend_u16(file, at)
                       : *at;
}

static inline uint64_t snax_blend_address(const snax_blend_file *file, const unsigned char *at)
{
    return snax_blend_unsigned(file, at, file->pointer_size);
}
