/* clip.h: one animation, as keys for nodes. Include <snax/formats.h>. */
#pragma once

#include "file.h"

#define SNAX_CLIP_MAGIC "SNXA"
enum { SNAX_CLIP_VERSION = 1 };

/* ---- As stored ---- */

typedef struct {
    snax_string name;
    float seconds;
} snax_clip_info;

typedef enum { SNAX_CLIP_TRANSLATION, SNAX_CLIP_ROTATION, SNAX_CLIP_SCALE, SNAX_CLIP_MORPHS } snax_clip_target;

typedef struct {
    uint32_t node; /* in the scene that it was built with */
    snax_string node_name;
    uint32_t target;                  /* a snax_clip_target */
    uint32_t stepped;                 /* 1 holds each key until the next; 0 is linear */
    uint32_t key_count;               /* at least 1 */
    uint32_t width;                   /* floats in a key: 3, 4 (a quaternion, x y z w), 3, or one for each morph */
    uint32_t first_time, first_value; /* among keys */
} snax_clip_channel;

/* ---- Reading ---- */

typedef struct {
    snax_file file;
    const snax_clip_info *info;
    const snax_clip_channel *channels;
    const float *keys; /* times in seconds, and values */
    uint32_t channel_count, key_floats;
} snax_clip;

/* A step of snax_clip_open. */
static inline int snax_clip_read(snax_clip *clip)
{
    uint32_t infos;
    int sound = 1;
    clip->info = SNAX_FILE_ITEMS(snax_clip_info, &clip->file, "INFO", &infos, &sound);
    clip->channels = SNAX_FILE_ITEMS(snax_clip_channel, &clip->file, "CHAN", &clip->channel_count, &sound);
    clip->keys = SNAX_FILE_ITEMS(float, &clip->file, "KEYS", &clip->key_floats, &sound);
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        const snax_clip_channel *channel = &clip->channels[i];
        uint32_t width = channel->target == SNAX_CLIP_ROTATION ? 4 : 3;
        if (channel->node_name >= clip->file.text_size || channel->target > SNAX_CLIP_MORPHS ||
            (channel->target != SNAX_CLIP_MORPHS && channel->width != width) || channel->key_count == 0 ||
            !snax_range_fits(channel->first_time, channel->key_count, clip->key_floats) ||
            !snax_range_fits(channel->first_value, (uint64_t)channel->key_count * channel->width, clip->key_floats))
            return 0;
    }
    return sound && infos == 1 && clip->info->name < clip->file.text_size;
}

/* Checks size bytes at data and points *out into them. */
static inline snax_file_status snax_clip_open(snax_clip *out, const void *data, size_t size)
{
    snax_file_status status = snax_file_open(&out->file, data, size, SNAX_CLIP_MAGIC, SNAX_CLIP_VERSION);
    if (status == SNAX_FILE_OK && !snax_clip_read(out))
        status = SNAX_FILE_DAMAGED;
    return snax_file_conclude(status, out, sizeof *out);
}
