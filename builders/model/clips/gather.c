/* The parameter `clips-from`: which files it names, and reading each for its clips. */
#include "model/clips/parts.h"

#include "common/array.h"
#include "common/aside.h"
#include "common/file_name.h"
#include "model/read/common/reader.h"
#include "model/scene/text.h"

typedef struct {
    snax_job *job;
    const snax_input *input;
    snax_model_scene *model;
    const char **sources;
    size_t source_count;
    /* Of the file in hand. */
    const char *source;
    snax_model_scene file;
} gatherer;

/* ---- The files ---- */

/* A glob that matches only this text. */
static const char *literal(snax_job *job, const char *text)
{
    const char *done = "";
    for (size_t plain; text[plain = strcspn(text, "*?[{},!")]; text += plain + 1)
        done =
            snax_job_format(job, text[plain] == '!' ? "%s%.*s{%c}" : "%s%.*s[%c]", done, (int)plain, text, text[plain]);
    return snax_job_format(job, "%s%s", done, text);
}

/* Further away, a file beside a namesake of the model is that one's. */
static int add_sources(gatherer *g, const char *glob, bool is_near)
{
    static const char *const MODELS[] = {".dae", ".zae", ".fbx", ".gltf", ".glb", ".blend", ".ma", ".mb", NULL};
    snax_names found;
    int rc = snax_job_list(&found, g->job, glob);
    for (size_t i = 0, earlier = g->source_count; rc == 0 && i < found.count; i++) {
        const char *source = found.items[i];
        bool is_wanted = strcmp(source, g->input->source) != 0 && snax_file_has_extension_among(source, MODELS);
        for (size_t known = 0; is_wanted && known < earlier; known++)
            is_wanted = strcmp(g->sources[known], source) != 0;
        const char *namesake = snax_model_path_beside(g->job, source, snax_path_name(g->input->source));
        if (is_wanted && !is_near && strcmp(namesake, g->input->source) != 0)
            is_wanted = (rc = snax_job_exists(g->job, namesake)) == SNAX_ENOTFOUND;
        if (is_wanted)
            rc = SNAX_ADD(g->job, g->sources, g->source_count, source);
    }
    return rc;
}

/* From the model's folder; failing that, as any glob of a graph. */
static int find_sources(gatherer *g, const char *written)
{
    snax_job *job = g->job;
    const char *glob = snax_clips_fill(job, written, "stem", literal(job, snax_file_stem(job, g->input->source)));
    const char *near = snax_model_path_beside(job, literal(job, g->input->source), snax_model_tidy_path(job, glob));
    size_t before = g->source_count;
    int rc = near ? add_sources(g, snax_job_format(job, "/%s", near), true) : 0;
    if (rc == 0 && g->source_count == before && *glob != '.')
        rc = add_sources(g, glob, strchr(glob, '/'));
    if (rc == 0 && g->source_count == 0 && !strstr(written, "{stem}"))
        snax_job_warn(job, "no-clip", "clips-from=\"%.200s\" matches no other model; correct it", written);
    return rc;
}

/* ---- Their clips ---- */

static int read_file(snax_job *job, void *context)
{
    gatherer *g = context;
    int rc = snax_model_import_source(&g->file, job, g->source);
    if (rc == 0 && g->file.clip_count == 0)
        snax_job_warn(job, "no-clip", "there is no animation; export it with its keys, or take it out of clips-from");
    else if (rc == 0)
        snax_model_warn_of_losses(job, &g->file, SNAX_MODEL_SCENE);
    return rc;
}

static bool is_taken(const gatherer *g, const char *name)
{
    SNAX_EACH_OF (clip, g->model->clips, g->model->clip_count)
        if (strcmp(clip->name, name) == 0)
            return true;
    return false;
}

static int take_clips(snax_job *job, void *context)
{
    gatherer *g = context;
    if (g->file.clip_count == 0)
        return 0;
    const char *label = snax_clips_label(job, g->source, g->input->source);
    snax_clips_match match;
    int rc;
    if ((rc = snax_clips_name(job, g->file.clips, g->file.clip_count, g->source, label)) < 0 ||
        (rc = snax_clips_match_nodes(&match, job, g->model, &g->file)) < 0 ||
        (rc = snax_clips_add_helpers(g->model, &match)) < 0 ||
        (rc > 0 && (rc = snax_clips_match_nodes(&match, job, g->model, &g->file)) < 0) ||
        (rc = snax_clips_warn_of_unmatched(&match)) < 0)
        return rc;
    snax_clips_fit_frames(&match);
    for (size_t i = 0; rc == 0 && i < g->file.clip_count; i++) {
        snax_model_clip clip;
        if ((rc = snax_clips_retarget(&clip, &match, &g->file.clips[i])) < 0)
            break;
        const char *name = clip.name;
        for (size_t number = g->file.clip_count == 1 ? 2 : 1; is_taken(g, clip.name); number++)
            clip.name =
                number == 1 ? snax_job_format(job, "%s_%s", label, name) : snax_job_format(job, "%s_%zu", name, number);
        if (clip.channel_count > 0)
            rc = SNAX_ADD(job, g->model->clips, g->model->clip_count, clip);
        else
            snax_job_warn(job, "unmatched-joints",
                          "\"%.200s\" moves nothing that the model has, so it is left out; export it from the same rig",
                          name);
    }
    return rc;
}

int snax_clips_gather(snax_job *job, const snax_input *input, snax_model_scene *scene)
{
    gatherer g = {.job = job, .input = input, .model = scene};
    char *rest = snax_job_format(job, "%s", snax_job_param(job, "clips-from"));
    int rc = 0;
    for (const char *glob; rc == 0 && (glob = strsep(&rest, ";"));)
        rc = *(glob += strspn(glob, " ")) ? find_sources(&g, glob) : 0;
    if (rc < 0 || g.source_count == 0)
        return rc;
    const snax_model_clip *own = scene->clips; /* into a list that can grow */
    size_t count = scene->clip_count;
    scene->clips = NULL;
    scene->clip_count = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = SNAX_ADD(job, scene->clips, scene->clip_count, own[i]);
    for (size_t i = 0; rc == 0 && i < g.source_count; i++) {
        g.source = g.sources[i];
        if (snax_file_has_extension_among(g.source, (const char *const[]){".ma", ".mb", NULL}))
            snax_job_warn(job, "no-clip", "clips-from cannot read the Maya scene \"%s\"; export it as FBX", g.source);
        else
            rc = snax_job_run_aside(job, g.source, read_file, take_clips, &g);
    }
    return rc;
}
