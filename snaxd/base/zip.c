/* The format is PKWARE's APPNOTE. A member of one block has its sizes before it. A longer one has them after it, and is
 * always a deflate stream, as only that shows a reader of a pipe where it ends. */
#define ZLIB_CONST
#include "base/zip.h"

#include "lib/buffer.h"
#include "lib/os/parallel.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zlib.h>

enum { FLUSH_AFTER = 64 << 10, TOO_SMALL_TO_DEFLATE = 64, SAMPLE = 8 << 10 };
enum { BATCH_BYTES = 2 << 20, BATCH_BLOCKS = 2048, SLICES = 64 };
enum { HAS_DESCRIPTOR = 1 << 3, HAS_UTF8_NAME = 1 << 11, VERSION = 20, VERSION_64 = 45, MADE_ON_UNIX = 3 << 8 };

/* From here on, the framing of what does not compress could take a member past 32 bits. */
#define HUGE_MEMBER UINT64_C(0xFF000000)

typedef struct {
    const char *path;
    uint64_t offset, size, packed;
    uint32_t crc;
    unsigned flags, method;
    bool executable;
} member;

/* One that waits for its batch to be compressed. */
typedef struct {
    member member;      /* as it was begun */
    size_t at, size;    /* in the batch */
    size_t packed_size; /* 0 if deflating gains nothing */
    uint32_t crc;
    bool is_first, is_last;
} block;

/* Each is made when its lane first needs it. */
typedef struct {
    z_stream stream;
    struct libdeflate_compressor *quick;
} deflater;

struct snax_zip {
    snax_zip_sink sink;
    snax_zip_effort effort;
    uint32_t unix_time, dos_time;

    member adding;
    uint64_t added; /* of that */
    SNAX_ARRAY(block) blocks;
    snax_buffer plain, packed; /* a block has the same place in both */
    deflater deflaters[SNAX_MAX_LANES];

    member member; /* that is being written */
    snax_buffer out, directory;
    uint64_t flushed, members;
};

static void put(snax_buffer *out, uint64_t value, size_t size)
{
    char *bytes = snax_buffer_reserve(out, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(value >> 8 * i);
    snax_buffer_resize(out, out->len + size);
}

static uint64_t at_most(uint64_t value, uint64_t most)
{
    return value < most ? value : most;
}

static uint32_t dos_time_of(time_t time)
{
    struct tm utc;
    if (!gmtime_r(&time, &utc) || utc.tm_year < 80 || utc.tm_year > 207)
        utc = (struct tm){.tm_year = 80, .tm_mday = 1};
    return (uint32_t)(utc.tm_year - 80) << 25 | (uint32_t)((utc.tm_mon + 1) << 21 | utc.tm_mday << 16 |
                                                           utc.tm_hour << 11 | utc.tm_min << 5 | utc.tm_sec / 2);
}

snax_zip *snax_zip_new(snax_zip_sink sink, snax_zip_effort effort, int64_t time)
{
    snax_zip *zip = snax_alloc(sizeof *zip);
    *zip = (snax_zip){sink, effort, .unix_time = (uint32_t)time, .dos_time = dos_time_of(time)};
    return zip;
}

void snax_zip_free(snax_zip *zip)
{
    for (size_t i = 0; i < SNAX_COUNT(zip->deflaters); i++) {
        deflateEnd(&zip->deflaters[i].stream);
        libdeflate_free_compressor(zip->deflaters[i].quick);
    }
    free(zip->blocks.items);
    snax_buffer_free(&zip->plain);
    snax_buffer_free(&zip->packed);
    snax_buffer_free(&zip->out);
    snax_buffer_free(&zip->directory);
    free(zip);
}

/* 0 if it would take `most` bytes or more. libdeflate is the quicker, but cannot leave a stream open. */
static size_t deflate_within(void *out, size_t most, snax_zip *zip, unsigned lane, snax_bytes bytes, bool is_last)
{
    deflater *self = &zip->deflaters[lane];
    z_stream *stream = &self->stream;
    if (zip->effort == SNAX_ZIP_QUICK && is_last) {
        if (!self->quick && !(self->quick = libdeflate_alloc_compressor(1)))
            abort(); /* for want of memory */
        return libdeflate_deflate_compress(self->quick, bytes.data, bytes.len, out, most - 1);
    }
    if (deflateReset(stream) != Z_OK && deflateInit2(stream, zip->effort == SNAX_ZIP_QUICK ? 1 : 6, Z_DEFLATED,
                                                     -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        abort();
    stream->next_in = bytes.data;
    stream->avail_in = (uInt)bytes.len;
    stream->next_out = out;
    stream->avail_out = (uInt)most;
    deflate(stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    return stream->avail_out ? most - stream->avail_out : 0;
}

static snax_bytes bytes_of(const snax_buffer *batch, size_t at, size_t size)
{
    return (snax_bytes){(const unsigned char *)batch->data + at, size};
}

/* Much of a game is compressed already, and deflate is at its slowest there. So a sample is tried first. */
static void deflate_slice(void *context, size_t first, size_t end, unsigned lane)
{
    snax_zip *zip = context;
    for (block *each = zip->blocks.items + first; each < zip->blocks.items + end; each++) {
        snax_bytes bytes = bytes_of(&zip->plain, each->at, each->size);
        char *out = zip->packed.data + each->at;
        each->crc = libdeflate_crc32(0, bytes.data, bytes.len);
        bool may_shrink = bytes.len > 4 * (size_t)SAMPLE
                              ? deflate_within(out, SAMPLE - SAMPLE / 64, zip, lane,
                                               (snax_bytes){bytes.data + bytes.len / 2, SAMPLE}, true) > 0
                              : bytes.len > TOO_SMALL_TO_DEFLATE;
        each->packed_size = may_shrink ? deflate_within(out, bytes.len, zip, lane, bytes, each->is_last) : 0;
    }
}

/* As a part of a deflate stream. */
static void put_stored_blocks(snax_buffer *out, snax_bytes bytes, bool is_last)
{
    for (size_t at = 0, size; at < bytes.len; at += size) {
        size = at_most(bytes.len - at, UINT16_MAX);
        put(out, is_last && at + size == bytes.len, 1);
        put(out, size, 2);
        put(out, ~size, 2);
        snax_buffer_add(out, bytes.data + at, size);
    }
}

/* A local header, or the directory's. */
static void put_header(snax_buffer *out, const snax_zip *zip, bool is_central)
{
    const member *item = &zip->member;
    bool is_64 = item->size >= HUGE_MEMBER || (is_central && item->offset >= UINT32_MAX);
    bool is_known = is_central || !(item->flags & HAS_DESCRIPTOR);
    const uint64_t wide[] = {is_known ? item->size : 0, is_known ? item->packed : 0, item->offset};
    size_t wide_count = is_central ? 3 : 2;
    put(out, is_central ? 0x02014B50 : 0x04034B50, 4);
    if (is_central)
        put(out, MADE_ON_UNIX | VERSION_64, 2);
    put(out, item->size >= HUGE_MEMBER || item->offset >= UINT32_MAX ? VERSION_64 : VERSION, 2);
    put(out, item->flags, 2);
    put(out, item->method, 2);
    put(out, zip->dos_time, 4);
    put(out, is_known ? item->crc : 0, 4);
    put(out, is_64 ? UINT32_MAX : wide[1], 4);
    put(out, is_64 ? UINT32_MAX : wide[0], 4);
    put(out, strlen(item->path), 2);
    put(out, 9 + (is_64 ? 4 + 8 * wide_count : 0), 2);
    if (is_central) {
        put(out, 0, 6); /* no comment, the first disk, not marked as text */
        put(out, (item->executable ? UINT64_C(0100755) : UINT64_C(0100644)) << 16, 4);
        put(out, is_64 ? UINT32_MAX : item->offset, 4);
    }
    snax_buffer_add_text(out, item->path);
    if (is_64) {
        put(out, 1, 2);
        put(out, 8 * wide_count, 2);
        for (size_t i = 0; i < wide_count; i++)
            put(out, wide[i], 8);
    }
    snax_buffer_add(out, "UT\5\0\1", 5); /* Info-ZIP's time, which needs no time zone */
    put(out, zip->unix_time, 4);
}

static int flush(snax_zip *zip, snax_error *error)
{
    int rc = zip->sink.write(zip->sink.context, snax_buffer_bytes(&zip->out), error);
    zip->flushed += zip->out.len;
    snax_buffer_resize(&zip->out, 0);
    return rc;
}

void snax_zip_begin(snax_zip *zip, const char *path, uint64_t size, bool executable)
{
    zip->adding = (member){.path = path, .size = size, .executable = executable};
    zip->added = 0;
}

static void end_member(snax_zip *zip)
{
    const member *item = &zip->member;
    if (item->flags & HAS_DESCRIPTOR) {
        put(&zip->out, 0x08074B50, 4);
        put(&zip->out, item->crc, 4);
        put(&zip->out, item->packed, item->size >= HUGE_MEMBER ? 8 : 4);
        put(&zip->out, item->size, item->size >= HUGE_MEMBER ? 8 : 4);
    }
    put_header(&zip->directory, zip, true);
    zip->members++;
}

static void put_block(snax_zip *zip, const block *each)
{
    member *item = &zip->member;
    bool is_alone = each->is_first && each->is_last;
    snax_bytes bytes = each->packed_size ? bytes_of(&zip->packed, each->at, each->packed_size)
                                         : bytes_of(&zip->plain, each->at, each->size);
    if (each->is_first) {
        *item = each->member;
        item->offset = zip->flushed + zip->out.len;
        item->crc = each->crc;
        item->packed = is_alone ? bytes.len : 0;
        item->method = each->packed_size || !is_alone ? Z_DEFLATED : 0;
        item->flags = HAS_UTF8_NAME | (is_alone ? 0 : HAS_DESCRIPTOR);
        put_header(&zip->out, zip, false);
    } else {
        item->crc = (uint32_t)crc32_combine(item->crc, each->crc, (z_off_t)each->size);
    }
    size_t start = zip->out.len;
    if (each->packed_size || is_alone)
        snax_buffer_add(&zip->out, bytes.data, bytes.len);
    else
        put_stored_blocks(&zip->out, bytes, each->is_last);
    item->packed += is_alone ? 0 : zip->out.len - start;
    if (each->is_last)
        end_member(zip);
}

static int write_batch(snax_zip *zip, snax_error *error)
{
    snax_buffer_reserve(&zip->plain, 1); /* empty members too have a place */
    snax_buffer_reserve(&zip->packed, zip->plain.len + 1);
    size_t slice = zip->plain.len < FLUSH_AFTER ? BATCH_BLOCKS : zip->blocks.count / SLICES + 1;
    snax_parallel(zip->blocks.count, slice, deflate_slice, zip);
    SNAX_EACH (each, zip->blocks) {
        put_block(zip, each);
        if ((zip->out.len >= FLUSH_AFTER || each == &zip->blocks.items[zip->blocks.count - 1]) && flush(zip, error) < 0)
            return -1;
    }
    zip->blocks.count = 0;
    snax_buffer_resize(&zip->plain, 0);
    return 0;
}

int snax_zip_add(snax_zip *zip, snax_bytes bytes, snax_error *error)
{
    SNAX_PUSH(NULL, zip->blocks,
              (block){zip->adding, zip->plain.len, bytes.len, .is_first = zip->added == 0,
                      .is_last = zip->added + bytes.len == zip->adding.size});
    zip->added += bytes.len;
    snax_buffer_add(&zip->plain, bytes.data, bytes.len);
    return zip->plain.len >= BATCH_BYTES || zip->blocks.count == BATCH_BLOCKS ? write_batch(zip, error) : 0;
}

/* The end record of either width, from the number of its disk on. */
static void put_totals(snax_zip *zip, uint64_t start, bool is_64)
{
    put(&zip->out, 0, is_64 ? 8 : 4);
    for (int i = 0; i < 2; i++) /* on this disk, and on all */
        put(&zip->out, is_64 ? zip->members : at_most(zip->members, UINT16_MAX), is_64 ? 8 : 2);
    put(&zip->out, is_64 ? zip->directory.len : at_most(zip->directory.len, UINT32_MAX), is_64 ? 8 : 4);
    put(&zip->out, is_64 ? start : at_most(start, UINT32_MAX), is_64 ? 8 : 4);
}

int snax_zip_finish(snax_zip *zip, snax_error *error)
{
    if (write_batch(zip, error) < 0)
        return -1;
    snax_buffer *out = &zip->out;
    uint64_t start = zip->flushed + out->len;
    uint64_t end = start + zip->directory.len;
    for (size_t at = 0; at < zip->directory.len; at += FLUSH_AFTER) {
        snax_buffer_add(out, zip->directory.data + at, at_most(zip->directory.len - at, FLUSH_AFTER));
        if (flush(zip, error) < 0)
            return -1;
    }
    if (zip->members >= UINT16_MAX || end >= UINT32_MAX) {
        put(out, 0x06064B50, 4);
        put(out, 44, 8); /* the size of the rest */
        put(out, MADE_ON_UNIX | VERSION_64, 2);
        put(out, VERSION_64, 2);
        put_totals(zip, start, true);
        put(out, 0x07064B50, 4); /* where that record is: its disk, its offset, and how many disks there are */
        put(out, 0, 4);
        put(out, end, 8);
        put(out, 1, 4);
    }
    put(out, 0x06054B50, 4);
    put_totals(zip, start, false);
    put(out, 0, 2); /* no comment */
    return flush(zip, error);
}
