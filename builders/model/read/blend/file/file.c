/* file.c: the header, and the blocks that follow it.
 *
 * "BLENDER-v304" gives the pointer size ('_' 4, '-' 8), the byte order ('v' little, 'V' big) and the version. Each
 * block then starts with its code, size, address, struct and count, all 32 bits wide but the address.
 * "BLENDER17-01v0500" gives its own length and a format number as well. Its blocks start with code, struct, address,
 * size and count, the last three 64 bits wide. */
#include "model/read/blend/file/sdna.h"

#include <string.h>

#define SHORT_HEADER "BLENDER??###"
#define LONG_HEADER "BLENDER17-01v####"
#define ANY_OWNER UINT32_MAX

enum { LONG_BLOCK_HEADER = 32, FEW_BLOCKS = 32 };

typedef struct {
    snax_bytes bytes;
    size_t at;
    bool is_long;
} cursor;

/* As far as the bytes go. In the pattern, # is a digit and ? is anything. */
static bool matches(snax_bytes bytes, const char *pattern)
{
    for (size_t i = 0; i < bytes.len && pattern[i]; i++) {
        char found = (char)bytes.data[i];
        if (pattern[i] == '#' ? found < '0' || found > '9' : pattern[i] != '?' && pattern[i] != found)
            return false;
    }
    return true;
}

static int read_header(snax_blend_file *file, cursor *c)
{
    snax_bytes bytes = c->bytes;
    if (bytes.len == 0 && !file->compression)
        return snax_blend_fail(file, "empty", "the file is empty; save it again, or delete it");
    if (!matches(bytes, "BLENDER"))
        return snax_blend_fail(file, "not-a-blend",
                               "is not a Blender file; save it from Blender, or exclude it in the graph");
    c->is_long = matches(bytes, "BLENDER##");
    const char *pattern = c->is_long ? LONG_HEADER : SHORT_HEADER;
    if (bytes.len < (c->at = strlen(pattern)))
        return snax_blend_truncated(file);
    if (c->is_long && !matches(bytes, pattern) && matches(bytes, "BLENDER##-##"))
        return snax_blend_fail(file, "too-new",
                               "is in a newer format than Blender 5's; export it as glTF, or update SNAX");
    int width = c->is_long ? '-' : bytes.data[7], order = c->is_long ? 'v' : bytes.data[8];
    if (!matches(bytes, pattern) || (width != '_' && width != '-') || (order != 'v' && order != 'V'))
        return snax_blend_damaged(file, "its header cannot be read");
    file->pointer_size = width == '_' ? 4 : 8;
    file->big_endian = order == 'V';
    for (size_t i = strcspn(pattern, "#"); pattern[i]; i++)
        file->version = file->version * 10 + (unsigned)(bytes.data[i] - '0');
    return 0;
}

/* False at the block that ends the file, and at a problem. */
static bool read_block(snax_blend_block *out, snax_blend_file *file, cursor *c)
{
    const unsigned char *head = c->bytes.data + c->at;
    size_t left = c->bytes.len - c->at, head_size = c->is_long ? LONG_BLOCK_HEADER : 16 + file->pointer_size;
    if (left >= 4 && memcmp(head, "ENDB", 4) == 0)
        return false;
    uint64_t size = left < head_size ? 0
                    : c->is_long     ? snax_blend_u64(file, head + 16)
                                     : snax_blend_u32(file, head + 4);
    if (left < head_size || size > left - head_size) {
        if (memmem(head, left, "ENDB\0\0\0\0", 8))
            snax_blend_damaged(file, "a block runs past the end of the file");
        else
            snax_blend_truncated(file);
        return false;
    }
    *out = (snax_blend_block){.type = snax_blend_u32(file, head + (c->is_long ? 4 : 8 + file->pointer_size)),
                              .address = snax_blend_address(file, head + 8),
                              .data = head + head_size,
                              .size = (size_t)size};
    /* A big-endian machine may put a two-letter code in the last two bytes. */
    if (head[0] == 0 && head[1] == 0)
        memcpy(out->code, head + 2, 2);
    else
        memcpy(out->code, head, 4);
    c->at += head_size + out->size;
    return true;
}

static bool is_id(const snax_blend_block *block)
{
    return block->code[0] && !block->code[2];
}

static bool is_data(const snax_blend_block *block)
{
    return memcmp(block->code, "DATA", 4) == 0;
}

static uint32_t scope_of(const snax_blend_block *block)
{
    return is_id(block) ? ANY_OWNER : block->owner;
}

typedef struct {
    const snax_blend_block *blocks;
    uint32_t scope;
    uint64_t address;
} block_key;

static inline bool is_block(const void *key, uint32_t place)
{
    const block_key *k = key;
    return k->blocks[place].address == k->address && scope_of(&k->blocks[place]) == k->scope;
}

static uint32_t place_of(const snax_blend_file *file, uint32_t scope, uint64_t address)
{
    const block_key key = {file->blocks, scope, address};
    return snax_table_get(&file->by_address, snax_table_hash(address, scope), is_block, &key);
}

const snax_blend_block *snax_blend_find_block(const snax_blend_file *file, uint32_t from, uint64_t address)
{
    if (!address)
        return NULL;
    uint32_t owner = file->blocks[from].owner, few = file->blocks[owner].few;
    for (uint32_t i = owner + few; i-- > owner;)
        if (file->blocks[i].address == address && is_data(&file->blocks[i]))
            return &file->blocks[i];
    uint32_t place = few ? SNAX_TABLE_NONE : place_of(file, owner, address);
    if (place == SNAX_TABLE_NONE)
        place = place_of(file, ANY_OWNER, address);
    return place == SNAX_TABLE_NONE ? NULL : &file->blocks[place];
}

/* Most owners have so few blocks that going through them is quicker than a table. */
static int index_blocks(snax_blend_file *file)
{
    snax_blend_block *blocks = file->blocks;
    size_t listed = 0;
    for (size_t owner = 0, end; owner < file->block_count; owner = end) {
        for (end = owner + 1; end < file->block_count && blocks[end].owner == owner;)
            end++;
        blocks[owner].few = end - owner <= FEW_BLOCKS ? (uint8_t)(end - owner) : 0;
        listed += blocks[owner].few ? 1 : end - owner;
    }
    if (!snax_blend_reserve(file, &file->by_address, listed))
        return file->problem.error;
    for (size_t i = 0; i < file->block_count; i++) {
        const block_key key = {blocks, scope_of(&blocks[i]), blocks[i].address};
        if (is_id(&blocks[i]) || (is_data(&blocks[i]) && !blocks[blocks[i].owner].few))
            snax_table_put(&file->by_address, snax_table_hash(key.address, key.scope), is_block, &key, i);
    }
    return 0;
}

static int read_blocks(snax_blend_file *file, cursor c)
{
    size_t count = 0;
    snax_blend_block block, description = {0};
    for (cursor ahead = c; read_block(&block, file, &ahead); count++)
        if (memcmp(block.code, "DNA1", 4) == 0)
            description = block;
    if (file->problem.error)
        return file->problem.error;
    if (!description.data || count >= UINT32_MAX)
        return snax_blend_damaged(file, "it lacks the description of its own data");
    if (snax_blend_read_sdna(file, (snax_bytes){description.data, description.size}) < 0 ||
        !(file->blocks = snax_blend_alloc(file, count, sizeof *file->blocks)))
        return file->problem.error;

    for (uint32_t i = 0, owner = 0; read_block(&block, file, &c); i++) {
        block.owner = owner = is_data(&block) ? owner : i;
        file->blocks[i] = block;
    }
    file->block_count = count;
    return index_blocks(file);
}

int snax_blend_open(snax_blend_file *file, snax_bytes bytes, snax_allocator allocator)
{
    *file = (snax_blend_file){.allocator = allocator};
    cursor c = {.bytes = bytes};
    snax_blend_unpack(&c.bytes, file);
    read_header(file, &c); /* for the version, even of a file that was not unpacked to its end */
    return file->problem.error ? file->problem.error : read_blocks(file, c);
}
