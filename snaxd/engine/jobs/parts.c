/* Which object of the cache holds the parts that a job kept. Only workers look inside: see worker/parts.c. */
#include "engine/jobs/job.h"

/* They are filed as a result with one output, so that they are trimmed like any other. */
static snax_hash key_of_parts(const snax_open_job *job)
{
    snax_buffer key = {0};
    snax_put_text(&key, "parts");
    snax_put_hash(&key, &job->row.code);
    snax_put_text(&key, job->row.params);
    snax_put_text(&key, job->row.input);
    return snax_put_digest(&key);
}

/* Looked up once for a job. */
static snax_content find(snax_open_job *job)
{
    if (job->has_sought_parts)
        return job->parts;
    snax_arena *arena = &job->check->arena;
    snax_hash key = key_of_parts(job);
    snax_cached_records found = snax_cache_results(arena, job->site.run->cache, &key);
    snax_record record;
    if (found.count && snax_record_get(&record, arena, found.items[0], 0) && record.outputs.count == 1)
        job->parts = record.outputs.items[0].content;
    job->has_sought_parts = true;
    return job->parts;
}

snax_content snax_job_earlier_parts(snax_open_job *job)
{
    return job->check->unit.trust == SNAX_TRUST_NOTHING ? (snax_content){0} : find(job);
}

void snax_job_replace_parts(snax_open_job *job, const snax_content *kept)
{
    snax_cache *cache = job->site.run->cache;
    snax_hash key = key_of_parts(job);
    snax_content former = find(job);
    snax_record record = {.outputs = {&(snax_emitted){"parts", *kept, 0}, 1, 1}};
    snax_buffer encoded = {0};
    snax_record_put(&encoded, &record);
    snax_cache_put_result(cache, &key, &record, snax_buffer_bytes(&encoded));
    snax_buffer_free(&encoded);
    if (former.size && !snax_hash_equal(&former.hash, &kept->hash))
        snax_cache_drop_object(cache, &former);
    job->parts = *kept;
}
