/* Parts: what a job keeps for the next job of the same builder, parameters and input.
 *
 * They are one object of the cache: the facts that the job read, a table with its hashed index, and the parts that lie
 * in no output. snaxd knows only which object is whose. Like every object, each is checked before it is believed. */
#include "worker/job.h"

#include "common/load_file.h"
#include "lib/files.h"
#include "worker/channel.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { VERSION = 1 };

/* As stored, in the machine's byte order. */
typedef struct __attribute__((packed)) {
    snax_key key;
    snax_hash object; /* that holds it; zero for the table's own */
    uint64_t object_size, offset, size;
    bool executable;
} entry;

/* The place of an entry in the table, from 1; or 0. At least half of the slots are empty. */
typedef struct __attribute__((packed)) {
    uint32_t place;
} slot;

struct snax_parts {
    const entry *earlier;
    const slot *earlier_slots;
    size_t earlier_slot_count;
    snax_bytes earlier_data;
    snax_reads earlier_facts; /* until the job has taken them over */
    snax_map objects;         /* by hash in hex: a snax_bytes, without data if it is lost */
    SNAX_ARRAY(snax_bytes) mappings;
    SNAX_ARRAY(entry) kept;
    SNAX_ARRAY(const unsigned char *) kept_data; /* of each, or NULL if it lies in an output */
    struct {
        snax_hash hash;
        snax_bytes bytes;
    } last; /* the object that was looked up last */
    bool has_asked;
};

snax_key snax_job_key(const snax_bytes *pieces, size_t count)
{
    XXH128_hash_t chain[2] = {{0}};
    for (size_t i = 0; i < count; i++) {
        chain[1] = XXH3_128bits(pieces[i].len ? pieces[i].data : (const unsigned char *)"", pieces[i].len);
        chain[0] = XXH3_128bits(chain, sizeof chain);
    }
    snax_key key;
    chain[0].low64 |= 1; /* zeros are no key */
    memcpy(key.bytes, chain, sizeof key.bytes);
    return key;
}

static snax_key key_of_content(const snax_content *content)
{
    snax_hash id = snax_content_id(content);
    return snax_job_key(&(snax_bytes){id.bytes, sizeof id.bytes}, 1);
}

snax_key snax_job_input_key(const snax_job *job, size_t index)
{
    return key_of_content(index < snax_job_input_count(job) ? &job->order->inputs.items[index].content
                                                            : &(snax_content){0});
}

int snax_job_source_key(snax_key *out, snax_job *job, const char *path)
{
    snax_ask ask;
    snax_answer answer = {0};
    int rc = snax_job_ask_for_source(&ask, job, path);
    rc = rc < 0 ? rc : snax_job_ask(&answer, job, &ask);
    *out = key_of_content(&answer.seen);
    return rc;
}

static struct snax_parts *parts_of(snax_job *job)
{
    if (!job->parts)
        job->parts = snax_arena_alloc(&job->arena, sizeof *job->parts);
    return job->parts;
}

/* No data if it is lost or damaged. */
static snax_bytes map_object(snax_job *job, const snax_content *content)
{
    snax_bytes bytes = snax_object_is_there(job->order->objects, content)
                           ? snax_map_file(snax_object_path(&job->arena, job->order->objects, &content->hash))
                           : (snax_bytes){0};
    SNAX_PUSH(&job->arena, job->parts->mappings, bytes);
    snax_job_share_fingerprint(job, content);
    snax_checker *checker = snax_checker_begin(content);
    snax_checker_add(checker, bytes.data, bytes.len);
    snax_hash hash = snax_checker_finish(checker);
    return snax_hash_equal(&hash, &content->hash) ? bytes : (snax_bytes){0};
}

static bool facts_hold(snax_job *job, const snax_reads *facts)
{
    SNAX_EACH (fact, *facts) {
        snax_answer answer = snax_channel_ask(&job->arena, &(snax_ask){.kind = fact->kind, .name = fact->name});
        snax_hash seen = snax_content_id(&answer.seen);
        if (answer.code || !snax_hash_equal(&seen, &fact->seen))
            return false;
    }
    return true;
}

static void load_earlier(snax_job *job)
{
    struct snax_parts *parts = job->parts;
    snax_answer answer = snax_channel_ask(&job->arena, &(snax_ask){.name = "", .about = SNAX_ASK_EARLIER_PARTS});
    snax_reader reader = {.rest = answer.seen.size ? map_object(job, &answer.seen) : (snax_bytes){0}};
    snax_record facts;
    if (!reader.rest.len || snax_get_number(&reader) != VERSION ||
        !snax_record_get(&facts, &job->arena, snax_get_bytes(&reader), 0))
        return;
    size_t count = snax_get_count(&reader);
    size_t slot_count = snax_get_count(&reader);
    snax_bytes table = snax_get_raw(&reader, count * sizeof(entry));
    snax_bytes slots = snax_get_raw(&reader, slot_count * sizeof(slot));
    if (reader.broken || !facts_hold(job, &facts.reads))
        return;
    parts->earlier = (const entry *)table.data;
    parts->earlier_slots = (const slot *)slots.data;
    parts->earlier_slot_count = slot_count;
    parts->earlier_data = reader.rest;
    parts->earlier_facts = facts.reads;
}

static int compare_keys(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(snax_key));
}

/* The key's own, or else the empty one that it would take. */
static size_t slot_for(const snax_key *key, const entry *table, const slot *slots, size_t count)
{
    size_t at = XXH3_64bits(key, sizeof *key) % count; /* a builder's own keys need not be random */
    while (slots[at].place && compare_keys(key, &table[slots[at].place - 1]) != 0)
        at = at + 1 < count ? at + 1 : 0;
    return at;
}

static const entry *find_earlier(snax_job *job, const snax_key *key)
{
    if (!job->order)
        return NULL;
    struct snax_parts *parts = parts_of(job);
    if (!parts->has_asked)
        load_earlier(job);
    parts->has_asked = true;
    if (!parts->earlier_slot_count)
        return NULL;
    slot found = parts->earlier_slots[slot_for(key, parts->earlier, parts->earlier_slots, parts->earlier_slot_count)];
    return found.place ? &parts->earlier[found.place - 1] : NULL;
}

static void keep(snax_job *job, entry part, const unsigned char *data)
{
    struct snax_parts *parts = parts_of(job);
    SNAX_PUSH(&job->arena, parts->kept, part);
    SNAX_PUSH(&job->arena, parts->kept_data, data);
}

/* A part rests on the tools and modules of the job that made it, and so does a job that reuses it. */
static void keep_again(snax_job *job, const entry *part, const unsigned char *data)
{
    SNAX_EACH (fact, job->parts->earlier_facts)
        snax_job_note_read(job, fact);
    job->parts->earlier_facts.count = 0;
    keep(job, *part, data);
}

static snax_content holder_of(const entry *part)
{
    return (snax_content){part->object, .size = part->object_size, .executable = part->executable};
}

static snax_bytes bytes_holding(snax_job *job, const entry *part)
{
    snax_content holder = holder_of(part);
    if (snax_hash_is_zero(&holder.hash))
        return job->parts->earlier_data;
    if (snax_hash_equal(&holder.hash, &job->parts->last.hash))
        return job->parts->last.bytes;
    snax_hex name = snax_hash_hex(&holder.hash);
    snax_bytes *known = snax_map_get(&job->parts->objects, name.text);
    if (!known) {
        snax_map_put(&job->parts->objects, name.text, known = snax_arena_alloc(&job->arena, sizeof *known));
        *known = map_object(job, &holder);
    }
    job->parts->last.hash = holder.hash;
    return job->parts->last.bytes = *known;
}

int snax_job_reuse(snax_bytes *out, snax_job *job, snax_key key)
{
    const entry *part = find_earlier(job, &key);
    snax_bytes holder = part ? bytes_holding(job, part) : (snax_bytes){0};
    *out = (snax_bytes){0};
    if (!holder.data || part->offset > holder.len || part->size > holder.len - part->offset)
        return SNAX_ENOTFOUND;
    *out = (snax_bytes){holder.data + part->offset, part->size};
    keep_again(job, part, snax_hash_is_zero(&part->object) ? out->data : NULL);
    return 0;
}

void snax_job_keep(snax_job *job, snax_key key, snax_bytes bytes)
{
    unsigned char *copy = job->order ? snax_arena_try_alloc(&job->arena, bytes.len + 1) : NULL;
    if (copy && bytes.len)
        memcpy(copy, bytes.data, bytes.len);
    if (copy)
        keep(job, (entry){key, .size = bytes.len}, copy);
}

static void keep_of_last_output(snax_job *job, snax_key key, uint64_t offset, uint64_t size)
{
    const snax_emitted *last = &job->record.outputs.items[job->record.outputs.count - 1];
    if (!last->input && last->content.size)
        keep(job, (entry){key, last->content.hash, last->content.size, offset, size, last->content.executable}, NULL);
}

void snax_job_keep_output(snax_job *job, snax_key key)
{
    size_t count = job->record.outputs.count;
    if (count && !job->record.status)
        keep_of_last_output(job, key, 0, job->record.outputs.items[count - 1].content.size);
}

int snax_job_emit_parts(snax_job *job, const char *name, const snax_bytes *pieces, const snax_key *keys, size_t count)
{
    int rc = snax_job_emit_pieces(job, name, pieces, count);
    for (size_t i = 0, offset = 0; rc == 0 && job->order && i < count; offset += pieces[i++].len)
        if (compare_keys(&keys[i], &(snax_key){{0}}) != 0)
            keep_of_last_output(job, keys[i], offset, pieces[i].len);
    return rc;
}

int snax_job_emit_again(snax_job *job, const char *name, snax_key key)
{
    const entry *part = find_earlier(job, &key);
    snax_content content = part ? holder_of(part) : (snax_content){0};
    if (!content.size || part->size != content.size || !snax_object_is_there(job->order->objects, &content))
        return SNAX_ENOTFOUND;
    keep_again(job, part, NULL);
    return snax_job_emit_object(job, name, &content);
}

static void put_facts(snax_buffer *head, snax_job *job)
{
    snax_record facts = {0};
    snax_buffer encoded = {0};
    SNAX_EACH (read, job->record.reads)
        if (snax_read_is_fact(read->kind))
            SNAX_PUSH(&job->arena, facts.reads, *read);
    snax_record_put(&encoded, &facts);
    snax_put_bytes(head, snax_buffer_bytes(&encoded));
    snax_buffer_free(&encoded);
}

/* Of those with one key, only the last is stored. */
static void store(snax_job *job)
{
    struct snax_parts *parts = job->parts;
    SNAX_ARRAY(snax_bytes) pieces = {0};
    snax_buffer head = {0};
    size_t slot_count = 2 * parts->kept.count, count = 0;
    slot *slots = snax_arena_alloc(&job->arena, slot_count * sizeof *slots);
    entry *table = parts->kept.items;
    const unsigned char **data = parts->kept_data.items;
    for (size_t i = 0; i < parts->kept.count; i++) {
        slot *own = &slots[slot_for(&table[i].key, table, slots, slot_count)];
        if (!own->place)
            own->place = (uint32_t)++count;
        table[own->place - 1] = table[i];
        data[own->place - 1] = data[i];
    }
    snax_put_number(&head, VERSION);
    put_facts(&head, job);
    snax_put_number(&head, count);
    snax_put_number(&head, slot_count);
    SNAX_PUSH(&job->arena, pieces, snax_buffer_bytes(&head));
    SNAX_PUSH(&job->arena, pieces, (snax_bytes){(const unsigned char *)table, count * sizeof *table});
    SNAX_PUSH(&job->arena, pieces, (snax_bytes){(const unsigned char *)slots, slot_count * sizeof *slots});
    for (size_t i = 0, offset = 0; i < count; i++) {
        if (data[i]) {
            SNAX_PUSH(&job->arena, pieces, (snax_bytes){data[i], table[i].size});
            table[i].offset = offset;
            offset += table[i].size;
        }
    }
    snax_ask ask = {.name = "", .about = SNAX_ASK_TO_KEEP_PARTS};
    if (snax_job_store_object(&ask.object, job, pieces.items, pieces.count) == 0) /* the job is good without */
        snax_channel_ask(&job->arena, &ask);
    snax_buffer_free(&head);
}

void snax_job_close_parts(snax_job *job, bool keeps)
{
    if (!job->parts)
        return;
    if (keeps && job->parts->kept.count)
        store(job);
    SNAX_EACH (mapping, job->parts->mappings)
        snax_unmap_file(*mapping);
    snax_map_free(&job->parts->objects);
    job->parts = NULL;
}
