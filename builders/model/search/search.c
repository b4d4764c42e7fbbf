/* Tries what a path says, and then ranks the files that share its stem. */
#include "model/search/search.h"

#include "common/file_name.h"
#include "lib/fold.h"
#include "model/scene/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_SPELLINGS = 4, MAX_NAMED = 5 };

/* What candidates are compared by, in this order. More is better. snax_job_find_nearest leaves out only those that
 * would lose. */
enum { USABLE, IN_NAMED_FOLDER, TAIL, SAME_EXTENSION, STEPS_UP, STEPS_DOWN, SAME_CASE, CRITERIA };

typedef struct {
    long score[CRITERIA];
    const char *paths[MAX_NAMED];
    size_t count; /* that share the score; may be more than paths holds */
} leaders;

static size_t folder_length(const char *path)
{
    return (size_t)(snax_path_name(path) - path);
}

/* How many folders, counted back from the file, two paths have in common. */
static long shared_tail(const char *a, const char *b)
{
    size_t i = folder_length(a), j = folder_length(b);
    long count = 0;
    while (i > 0 && j > 0 && a[i - 1] == b[j - 1]) {
        i--;
        j--;
        count += a[i] != '/' && (i == 0 || a[i - 1] == '/') && (j == 0 || b[j - 1] == '/');
    }
    return count;
}

/* The length of the folders that two paths start with. */
static size_t shared_head(const char *a, const char *b)
{
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            length = i + 1;
    return length;
}

static void enter(leaders *best, const char *candidate, const long score[CRITERIA])
{
    int first = 0;
    while (first < CRITERIA && score[first] == best->score[first])
        first++;
    if (best->count == 0 || (first < CRITERIA && score[first] > best->score[first])) {
        memcpy(best->score, score, sizeof best->score);
        best->count = 0;
    } else if (first < CRITERIA) {
        return;
    }
    for (size_t i = 0; i < best->count && i < MAX_NAMED; i++)
        if (strcmp(best->paths[i], candidate) == 0)
            return;
    if (best->count++ < MAX_NAMED)
        best->paths[best->count - 1] = candidate;
}

static void rank(leaders *best, snax_job *job, const snax_model_sought *sought, const char *path, const char *candidate)
{
    static const char *const game_images[] = {".png", ".jpg", ".jpeg", ".tga", ".dds", NULL};
    static const char *const other_images[] = {".psd", ".psb", ".tif", ".tiff", ".bmp",  ".gif",
                                               ".exr", ".hdr", ".ktx", ".ktx2", ".webp", NULL};
    const char *extension = snax_file_extension(candidate);
    bool same_extension = strcasecmp(extension, snax_file_extension(path)) == 0;
    bool usable = same_extension || (sought->is_image && snax_file_has_extension_among(candidate, game_images));
    if (!usable && !(sought->is_image && snax_file_has_extension_among(candidate, other_images)))
        return;

    const char *joined = snax_model_path_beside(job, sought->holder, path);
    snax_arena scratch = {0};
    const char *written = snax_fold(&scratch, joined ? joined : path), *asked = snax_fold(&scratch, path);
    const char *offered = snax_fold(&scratch, candidate);
    size_t head = shared_head(sought->holder, candidate);
    const long score[CRITERIA] = {
        [USABLE] = usable,
        [IN_NAMED_FOLDER] = joined && folder_length(written) == folder_length(offered) &&
                            memcmp(written, offered, folder_length(written)) == 0,
        [TAIL] = shared_tail(asked, offered),
        [SAME_EXTENSION] = same_extension,
        [STEPS_UP] = -(long)snax_path_depth(sought->holder + head),
        [STEPS_DOWN] = -(long)snax_path_depth(candidate + head),
        [SAME_CASE] = strcmp(snax_file_stem(job, path), snax_file_stem(job, candidate)) == 0,
    };
    enter(best, candidate, score);
    snax_arena_free(&scratch);
}

static int rank_namesakes(leaders *best, snax_job *job, const snax_model_sought *sought, const char *path)
{
    const char *stem = snax_file_stem(job, path);
    snax_names candidates = sought->archive ? *sought->archive : (snax_names){0};
    int rc = sought->archive || !*stem ? 0 : snax_job_find_nearest(&candidates, job, path, sought->holder);
    for (size_t i = 0; rc == 0 && i < candidates.count; i++) {
        const char *candidate = candidates.items[i], *name = snax_path_name(candidate);
        if (!sought->archive ||
            (name + strlen(stem) == snax_file_extension(name) && strncasecmp(name, stem, strlen(stem)) == 0))
            rank(best, job, sought, path, candidate);
    }
    return rc;
}

static int try_beside(const char **out, snax_job *job, const snax_model_sought *sought, const char *neighbour,
                      const char *path)
{
    const char *joined = snax_model_path_beside(job, neighbour, path);
    const snax_names *archive = sought->archive;
    int rc = SNAX_ENOTFOUND;
    if (joined && !archive)
        rc = snax_job_exists(job, joined);
    else if (joined && bsearch(&joined, archive->items, archive->count, sizeof joined, snax_compare_strings))
        rc = 0;
    *out = rc == 0 ? joined : NULL;
    return rc == SNAX_ENOTFOUND ? 0 : rc;
}

/* Appends the ways to read a path, likeliest first, and returns the new count. */
static size_t spell(const char **out, size_t count, snax_job *job, const char *path, bool is_uri)
{
    const char *decoded = snax_model_tidy_path(job, snax_model_clean_name(job, snax_model_decode_uri(job, path)));
    out[count++] = is_uri ? decoded : path;
    if (strcmp(decoded, path) != 0)
        out[count++] = is_uri ? path : decoded;
    return count;
}

static const char *name_all(snax_job *job, const leaders *best)
{
    const char *list = snax_job_format(job, "\"%s\"", best->paths[0]);
    for (size_t i = 1; i < best->count && i < MAX_NAMED; i++)
        list = snax_job_format(job, "%s%s\"%s\"", list, i + 1 == best->count ? " or " : ", ", best->paths[i]);
    return best->count > MAX_NAMED ? snax_job_format(job, "%s or others", list) : list;
}

int snax_model_search(snax_model_found *out, snax_job *job, const snax_model_sought *sought)
{
    const char *spellings[MAX_SPELLINGS];
    size_t count = spell(spellings, 0, job, sought->path, sought->is_uri);
    if (sought->other_path)
        count = spell(spellings, count, job, sought->other_path, sought->is_uri);

    int rc = 0;
    *out = (snax_model_found){0};
    for (size_t i = 0; rc == 0 && !out->path && i < count; i++)
        rc = try_beside(&out->path, job, sought, sought->holder, spellings[i]);
    for (size_t i = 0; rc == 0 && !out->path && i < count && strcmp(sought->model, sought->holder) != 0; i++)
        rc = try_beside(&out->path, job, sought, sought->model, spellings[i]);

    leaders best = {0};
    for (size_t i = 0; rc == 0 && !out->path && i < count; i++)
        rc = rank_namesakes(&best, job, sought, spellings[i]);
    if (best.count == 1)
        *out = (snax_model_found){.path = best.paths[0], .is_guess = true};
    else if (best.count > 1)
        out->tie = name_all(job, &best);
    return rc;
}
