/* The format is PKWARE's APPNOTE. Of an entry's bytes, only the offset in its record depends on the other entries. */
#include "files/splice.h"

#include "common/bytes.h"
#include "common/table.h"

#include <string.h>

enum { RECORD_SIZE = 46, NAME_LENGTH_AT = 28, OTHER_LENGTHS_AT = 30, OFFSET_AT = 42 };
enum { END_SIZE = 22, DIRECTORY_OFFSET_AT = 16, END_64_SIZE = 56, LOCATOR_SIZE = 20, VERSION_64 = 45 };

/* There are two parts: the entries' keys, under this one; and the archive, under the key of those. */
static const snax_key KEY_OF_KEYS = {"keys"};

/* An entry that needs ZIP64 has an extra field. */
static bool take_record(snax_bytes *out, snax_bytes *directory)
{
    if (directory->len < RECORD_SIZE || load_le32(directory->data + OTHER_LENGTHS_AT) != 0)
        return false;
    *out = (snax_bytes){directory->data, RECORD_SIZE + load_le16(directory->data + NAME_LENGTH_AT)};
    if (out->len > directory->len)
        return false;
    *directory = (snax_bytes){directory->data + out->len, directory->len - out->len};
    return true;
}

bool snax_splice_take(snax_zip_entry *entries, size_t count, snax_bytes archive)
{
    size_t start = archive.len < END_SIZE ? 0 : load_le32(archive.data + archive.len - END_SIZE + DIRECTORY_OFFSET_AT);
    if (archive.len >= UINT32_MAX || start > archive.len)
        return false;
    snax_bytes directory = {start ? archive.data + start : NULL, archive.len - start};
    snax_zip_entry *last = NULL;
    for (snax_zip_entry *entry = entries; entry < entries + count; entry++) {
        if (entry->local.data)
            continue;
        if (!start || !take_record(&entry->record, &directory))
            return false;
        size_t offset = load_le32(entry->record.data + OFFSET_AT);
        if (offset > start)
            return false;
        entry->local = (snax_bytes){archive.data + offset, start - offset};
        if (last)
            last->local.len -= entry->local.len;
        last = entry;
    }
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += entries[i].local.len + entries[i].record.len;
    return size < UINT32_MAX;
}

typedef struct {
    const unsigned char *keys;
    const unsigned char *sought;
} key_search;

static bool has_key(const void *key, uint32_t place)
{
    const key_search *search = key;
    return memcmp(search->keys + place * sizeof(snax_key), search->sought, sizeof(snax_key)) == 0;
}

static snax_table_slot *slot_of(const snax_table *table, const unsigned char *keys, const unsigned char *sought)
{
    return snax_table_probe(table, load_le32(sought + 4), has_key, &(key_search){keys, sought});
}

int snax_splice_recall(snax_zip_entry *entries, size_t count, snax_job *job)
{
    snax_bytes keys, archive;
    if (snax_job_reuse(&keys, job, KEY_OF_KEYS) < 0 || snax_job_reuse(&archive, job, snax_job_key(&keys, 1)) < 0)
        return 0;
    size_t earlier_count = keys.len / sizeof(snax_key);
    snax_zip_entry *earlier = snax_job_alloc(job, earlier_count, sizeof *earlier);
    snax_table table = {0};
    if (!earlier || !snax_table_reserve(&table, snax_allocator_of_job(job), earlier_count))
        return SNAX_ENOMEM;
    if (!snax_splice_take(earlier, earlier_count, archive))
        return 0;
    for (uint32_t i = 0; i < earlier_count; i++) {
        const unsigned char *key = keys.data + i * sizeof(snax_key);
        *slot_of(&table, keys.data, key) = (snax_table_slot){load_le32(key + 4), i + 1};
    }
    for (snax_zip_entry *entry = entries; entry < entries + count; entry++) {
        uint32_t found = slot_of(&table, keys.data, entry->key.bytes)->place_plus_1;
        if (found)
            *entry = (snax_zip_entry){entry->key, earlier[found - 1].local, earlier[found - 1].record};
    }
    return 0;
}

static unsigned char *put(unsigned char *at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *at++ = (unsigned char)(value >> 8 * i);
    return at;
}

/* From the number of its disk on. */
static unsigned char *put_totals(unsigned char *at, uint64_t count, uint64_t start, uint64_t size, size_t width)
{
    at = put(at, 0, width);
    for (int i = 0; i < 2; i++) /* on this disk, and on all */
        at = put(at, count, width == 8 ? 8 : 2);
    return put(put(at, size, width), start, width);
}

static unsigned char *put_end(unsigned char *at, uint64_t count, uint64_t start, uint64_t size)
{
    if (count > UINT16_MAX) {
        at = put(put(at, 0x06064B50, 4), END_64_SIZE - 12, 8);
        at = put_totals(put(put(at, VERSION_64, 2), VERSION_64, 2), count, start, size, 8);
        at = put(put(put(put(at, 0x07064B50, 4), 0, 4), start + size, 8), 1, 4); /* its disk, its offset, all disks */
    }
    at = put_totals(put(at, 0x06054B50, 4), count < UINT16_MAX ? count : UINT16_MAX, start, size, 4);
    return put(at, 0, 2); /* no comment */
}

int snax_splice_emit(snax_job *job, const char *name, const snax_zip_entry *entries, size_t count)
{
    size_t size = 0, offset = 0, runs = 0;
    for (size_t i = 0; i < count; i++)
        size += entries[i].record.len;
    unsigned char *directory = snax_job_alloc(job, size + END_64_SIZE + LOCATOR_SIZE + END_SIZE, 1), *at = directory;
    snax_bytes *pieces = snax_job_alloc(job, count + 1, sizeof *pieces);
    snax_key *keys = snax_job_alloc(job, count, sizeof *keys);
    if (!at || !pieces || !keys)
        return SNAX_ENOMEM;
    for (size_t i = 0; i < count; i++) {
        const snax_zip_entry *entry = &entries[i];
        if (runs && pieces[runs - 1].data + pieces[runs - 1].len == entry->local.data)
            pieces[runs - 1].len += entry->local.len;
        else
            pieces[runs++] = entry->local;
        keys[i] = entry->key;
        memcpy(at, entry->record.data, entry->record.len);
        store_le32(at + OFFSET_AT, (uint32_t)offset);
        at += entry->record.len;
        offset += entry->local.len;
    }
    pieces[runs] = (snax_bytes){directory, (size_t)(put_end(at, count, offset, size) - directory)};
    int rc = snax_job_emit_pieces(job, name, pieces, runs + 1);
    snax_bytes all_keys = {keys->bytes, count * sizeof *keys};
    if (rc == 0) {
        snax_job_keep(job, KEY_OF_KEYS, all_keys);
        snax_job_keep_output(job, snax_job_key(&all_keys, 1));
    }
    return rc;
}
