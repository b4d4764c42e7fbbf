#include "model/read/blend/blend.h"

#include "common/param.h"
#include "model/read/blend/level/level.h"
#include "model/read/blend/tool/tool.h"
#include "model/scene/text.h"

#include <stdatomic.h>

static int find_library(const char **source, void *context, const char *holder, const char *path)
{
    return snax_model_find_side_file(source, context, holder, path);
}

static int read_library(snax_bytes *out, void *context, const char *source)
{
    return snax_job_read(out, ((snax_model_file *)context)->job, source);
}

static int read_by_choice(snax_blend_reader *reader, snax_model_file *file)
{
    snax_job *job = reader->job;
    snax_blend_choices choices = {.refer = snax_param_is(job, "link", "refer") ? snax_blend_refer : NULL,
                                  .context = reader};
    snax_blend_keep(reader, snax_model_read_rules(&choices.rules, job));
    if (reader->links.problem.error || snax_blend_lay_out(&reader->layout, &reader->links, choices) < 0)
        return reader->links.problem.error;
    reader->layout.is_base_only = !snax_job_param_bool(job, "evaluate");
    if (!reader->layout.is_base_only)
        snax_blend_plan_clips(&reader->plan, &reader->links, &reader->layout);
    snax_blend_needs needs = snax_blend_find_needs(&reader->links, &reader->layout);
    if (snax_blend_links_check(&reader->links) < 0)
        return reader->links.problem.error;
    if (needs.count > 0) {
        needs.object = snax_model_clean_name(job, needs.object);
        needs.feature = snax_model_clean_name(job, needs.feature);
    }

    bool evaluates = snax_job_param_bool(job, "evaluate");
    if (evaluates && needs.count > 0 && snax_param_is(job, "reader", "native"))
        return snax_job_fail(job, SNAX_EINPUT, "needs-blender",
                             "object \"%s\" has %s, which only Blender can evaluate, and reader is \"native\"; apply "
                             "or remove that, set reader to \"auto\", or set evaluate to \"false\" for the base meshes",
                             needs.object, needs.feature);
    if (!evaluates && needs.count > 0)
        snax_job_warn(job, "not-evaluated",
                      "object \"%s\" has %s, which is left out because evaluate is \"false\"%s; apply it in Blender, "
                      "or set evaluate to \"true\"",
                      needs.object, needs.feature,
                      needs.count > 1 ? snax_job_format(job, " (as is the like in %zu more)", needs.count - 1) : "");
    bool uses_tool = evaluates && (needs.count > 0 || snax_param_is(job, "reader", "tool"));
    if (uses_tool) {
        snax_blend_keep(reader, snax_blend_read_with_tool(reader, file, &needs));
    } else {
        snax_blend_read_objects(reader);
        if (evaluates)
            snax_blend_add_rig(reader, file);
        snax_blend_read_level(reader, reader->layout.placements, reader->layout.placement_count);
    }
    if (!reader->links.problem.error)
        snax_blend_read_playback(reader);
    if (!reader->links.problem.error && snax_param_is(job, "linked-rig", "omit"))
        snax_blend_hide_linked_rig(reader);

    double metres = snax_blend_metres_per_unit(reader->layout.scene);
    reader->scene->to_standard = (snax_affine){{{metres, 0, 0, 0}, {0, 0, metres, 0}, {0, -metres, 0, 0}}};
    snax_blend_note_losses(reader, uses_tool);
    return snax_blend_links_check(&reader->links);
}

typedef struct {
    snax_job *job;
    snax_model_mesh *meshes;
    atomic_int rc;
} marking;

/* Either reader gives each corner of a face a vertex. Then only in a quad's halves are they used five times in all. */
static void mark_quads(void *context, size_t index)
{
    marking *all = context;
    snax_job *job = all->job;
    snax_model_mesh *mesh = &all->meshes[index];
    uint32_t *uses = snax_job_alloc(job, mesh->vertex_count, sizeof *uses);
    if (!uses || !(mesh->quads = snax_job_alloc(job, mesh->index_count / 3, sizeof *mesh->quads))) {
        all->rc = SNAX_ENOMEM;
        return;
    }
    for (size_t i = 0; i < mesh->index_count; i++)
        uses[mesh->indices[i]]++;
    for (size_t i = 0; i + 1 < mesh->index_count / 3; i += mesh->quads[i] ? 2 : 1) {
        const uint32_t *corners = mesh->indices + 3 * i;
        mesh->quads[i] = uses[corners[0]] + uses[corners[1]] + uses[corners[2]] == 5;
    }
    snax_job_free(job, uses, mesh->vertex_count * sizeof *uses);
}

int snax_blend_read(snax_model_scene *out, const snax_model_file *file)
{
    snax_model_file context = *file;
    snax_blend_host host = {snax_allocator_of_job(file->job), find_library, read_library, &context};
    snax_blend_reader reader = {
        .job = file->job, .input = file->input, .outputs = file->outputs, .scene = out, .losses = file->losses};
    int rc = snax_blend_links_open(&reader.links, host, file->input->source, file->bytes);
    if (rc == 0)
        rc = read_by_choice(&reader, &context);
    marking all = {file->job, out->meshes, 0};
    if (rc == 0)
        snax_job_parallel(file->job, out->mesh_count, mark_quads, &all);
    rc = rc < 0 ? rc : atomic_load(&all.rc);
    if (rc < 0 && reader.links.problem.code)
        snax_job_fail(file->job, rc, reader.links.problem.code, "%s",
                      snax_model_clean_name(file->job, reader.links.problem.message));
    return rc;
}
