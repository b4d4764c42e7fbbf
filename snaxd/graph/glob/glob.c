/* Matching. Stars within a name and "**" among names both backtrack to the latest star only, which is enough for
 * globs and keeps the cost at pattern length times path length (Russ Cox, "Glob Matching Can Be Simple And Fast
 * Too"). */
#include "graph/glob/form.h"

#include "lib/buffer.h"
#include "lib/fold.h"
#include "lib/path.h"
#include "lib/text.h"

#include <string.h>
#include <strings.h>
#include <utf8proc.h>

enum { STRAY_BYTES = 0x110000 }; /* past the last code point */

typedef struct {
    const char *start, *end;
} span;

int32_t snax_glob_next_character(const char **at, const char *end, snax_glob_dialect dialect)
{
    int32_t character = (unsigned char)**at;
    utf8proc_ssize_t length = 1;
    if (character >= 0x80 && dialect == SNAX_GLOB_GRAPH) {
        length = utf8proc_iterate((const utf8proc_uint8_t *)*at, end - *at, &character);
        if (length < 1) {
            character = STRAY_BYTES + (unsigned char)**at;
            length = 1;
        }
    }
    *at += length;
    return character;
}

static bool class_holds(const snax_glob_class *set, int32_t character)
{
    SNAX_EACH (range, set->ranges)
        if (character >= range->first && character <= range->last)
            return !set->negated;
    return set->negated;
}

static unsigned char spell(unsigned char byte, snax_glob_dialect dialect)
{
    return dialect == SNAX_GLOB_GITIGNORE ? byte : snax_glob_lower(byte);
}

/* For any token but a star. Steps *at even when the answer is no. */
static bool token_takes(const snax_glob_token *token, const char **at, const char *end, snax_glob_dialect dialect)
{
    if (token->kind == SNAX_GLOB_BYTE)
        return spell((unsigned char)*(*at)++, dialect) == token->byte;
    int32_t character = snax_glob_next_character(at, end, dialect);
    if (token->kind == SNAX_GLOB_ANY_ONE)
        return true;
    return class_holds(token->set, character < 0x80 ? spell((unsigned char)character, dialect) : character);
}

static bool part_matches(const snax_glob_part *part, span name, snax_glob_dialect dialect)
{
    const snax_glob_token *tokens = part->tokens.items;
    size_t count = part->tokens.count;
    size_t next = 0;
    size_t after_star = 0;
    const char *star_end = NULL;
    for (const char *at = name.start; at < name.end;) {
        if (next < count && tokens[next].kind == SNAX_GLOB_ANY_RUN) {
            after_star = ++next;
            star_end = at;
            if (next == count)
                return true;
        } else if (next < count && token_takes(&tokens[next], &at, name.end, dialect)) {
            next++;
        } else if (star_end) {
            snax_glob_next_character(&star_end, name.end, dialect);
            at = star_end;
            next = after_star;
        } else {
            return false;
        }
    }
    return next == count || (next + 1 == count && tokens[next].kind == SNAX_GLOB_ANY_RUN);
}

/* Takes the first name off a path that is not empty. */
static span take_name(span *path)
{
    const char *slash = memchr(path->start, '/', (size_t)(path->end - path->start));
    span name = {path->start, slash ? slash : path->end};
    path->start = slash ? slash + 1 : path->end;
    return name;
}

static span last_name(span path)
{
    const char *slash = memrchr(path.start, '/', (size_t)(path.end - path.start));
    return (span){slash ? slash + 1 : path.start, path.end};
}

typedef enum { TAIL_DIFFERS, TAIL_EQUAL, TAIL_NEEDS_FOLDING } tail_verdict;

static tail_verdict compare_tail(const snax_glob_alternative *alternative, const char *path, size_t length,
                                 snax_glob_dialect dialect)
{
    for (size_t left = alternative->tail_length; left > 0; left--) {
        if (length == 0)
            return TAIL_DIFFERS;
        unsigned char byte = (unsigned char)path[--length];
        if (spell(byte, dialect) != (unsigned char)alternative->tail[left - 1])
            return byte < 0x80 ? TAIL_DIFFERS : TAIL_NEEDS_FOLDING;
    }
    return TAIL_EQUAL;
}

static bool name_matches(const snax_glob_alternative *alternative, size_t part, span name, snax_glob_dialect dialect)
{
    bool is_last = part + 1 == alternative->parts.count;
    if (is_last && compare_tail(alternative, name.start, (size_t)(name.end - name.start), dialect) != TAIL_EQUAL)
        return false;
    return (is_last && alternative->tail_suffices) || part_matches(&alternative->parts.items[part], name, dialect);
}

/* With or_above, matching a folder above the path is enough. */
static bool parts_match(const snax_glob_alternative *alternative, span path, bool or_above, snax_glob_dialect dialect)
{
    const snax_glob_part *parts = alternative->parts.items;
    size_t count = alternative->parts.count;
    size_t next = 0;
    size_t after_star = 0;
    span retry = {0};
    while (path.start < path.end) {
        if (next == count && or_above)
            return true;
        if (next < count && parts[next].any_depth) {
            after_star = ++next;
            if (next + 1 == count && !or_above)
                path = last_name(path);
            retry = path;
        } else if (next < count && name_matches(alternative, next, take_name(&path), dialect)) {
            next++;
        } else if (retry.start) {
            take_name(&retry);
            path = retry;
            next = after_star;
        } else {
            return false;
        }
    }
    return next == count;
}

/* The path as the glob's tokens spell it, apart from ASCII case. Names are folded one by one, so that a name that
 * is not UTF-8 does not change how its folders match. */
static span comparable(snax_arena *scratch, const snax_glob *glob, const char *path, size_t length)
{
    span rest = {path, path + length};
    if (glob->dialect != SNAX_GLOB_GRAPH || snax_text_is_ascii(path, length))
        return rest;
    const char *folded = "";
    while (rest.start < rest.end) {
        span name = take_name(&rest);
        const char *copy = snax_arena_copy(scratch, name.start, (size_t)(name.end - name.start));
        folded = snax_path_join(scratch, folded, snax_fold(scratch, copy));
    }
    return (span){folded, folded + strlen(folded)};
}

const char *snax_glob_pattern(const snax_glob *glob)
{
    return glob ? glob->pattern : NULL;
}

bool snax_glob_matches(const snax_glob *glob, const char *path, bool is_folder)
{
    size_t length = strlen(path);
    snax_arena scratch = {0};
    span subject = {0};
    bool matches = false;
    for (size_t i = 0; i < glob->alternatives.count && length && !matches; i++) {
        const snax_glob_alternative *alternative = &glob->alternatives.items[i];
        tail_verdict tail = compare_tail(alternative, path, length, glob->dialect);
        if (tail == TAIL_DIFFERS || (alternative->folders_only && !is_folder))
            continue;
        matches = tail == TAIL_EQUAL && alternative->tail_suffices;
        if (matches)
            break;
        if (!subject.start)
            subject = comparable(&scratch, glob, path, length);
        matches = parts_match(alternative, subject, false, glob->dialect);
    }
    snax_arena_free(&scratch);
    return matches;
}

bool snax_glob_covers(const snax_glob *glob, const char *path, bool is_folder)
{
    if (!glob)
        return false;
    snax_arena scratch = {0};
    span whole = comparable(&scratch, glob, path, strlen(path));
    span folders = whole;
    if (!is_folder) {
        const char *slash = strrchr(whole.start, '/');
        folders.end = slash ? slash : whole.start;
    }
    bool covers = false;
    SNAX_EACH (alternative, glob->alternatives)
        covers = covers || parts_match(alternative, alternative->folders_only ? folders : whole, true, glob->dialect);
    snax_arena_free(&scratch);
    return covers;
}

static bool reaches_below(const snax_glob_alternative *alternative, span folder, snax_glob_dialect dialect)
{
    SNAX_EACH (part, alternative->parts) {
        if (part->any_depth || folder.start == folder.end)
            return true;
        if (!part_matches(part, take_name(&folder), dialect))
            return false;
    }
    return false;
}

bool snax_glob_may_match_below(const snax_glob *glob, const char *folder)
{
    snax_arena scratch = {0};
    span subject = comparable(&scratch, glob, folder, strlen(folder));
    bool may = false;
    SNAX_EACH (alternative, glob->alternatives)
        may = may || reaches_below(alternative, subject, glob->dialect);
    snax_arena_free(&scratch);
    return may;
}

/* Appends the plain bytes that a part starts with. True if they are all of it. */
static bool add_start(snax_buffer *start, const snax_glob_part *part)
{
    SNAX_EACH (token, part->tokens) {
        if (token->kind != SNAX_GLOB_BYTE)
            return false;
        snax_buffer_add(start, &token->byte, 1);
    }
    return !part->any_depth;
}

/* The name's start says more than that of a path whose folders are not all spelled out. */
static char *start_of(snax_arena *arena, const snax_glob_alternative *alternative)
{
    snax_buffer path = {0}, name = {0};
    const snax_glob_part *part = alternative->parts.items, *last = part + alternative->parts.count - 1;
    do
        snax_buffer_add(&path, "/", 1);
    while (add_start(&path, part) && part < last && ++part);
    add_start(&name, last);
    const snax_buffer *chosen = part < last && name.len ? &name : &path;
    char *start = snax_arena_strdup(arena, snax_buffer_text(chosen));
    snax_buffer_free(&path);
    snax_buffer_free(&name);
    return start;
}

const char *snax_glob_start(snax_arena *arena, const snax_glob *glob)
{
    char *start = NULL;
    SNAX_EACH (alternative, glob->alternatives) {
        char *own = start_of(arena, alternative);
        size_t shared = 0;
        start = start ? start : own;
        while (start[shared] && start[shared] == own[shared])
            shared++;
        start[shared] = '\0';
    }
    return start ? start : "";
}

const char *snax_glob_spell(snax_arena *arena, const char *path)
{
    span spelled = comparable(arena, &(snax_glob){.dialect = SNAX_GLOB_GRAPH}, path, strlen(path));
    char *lower = snax_arena_copy(arena, spelled.start, (size_t)(spelled.end - spelled.start));
    for (char *at = lower; *at; at++)
        *at = (char)snax_glob_lower((unsigned char)*at);
    return lower;
}

bool snax_glob_names_extension(const snax_glob *glob, const char *extension)
{
    SNAX_EACH (alternative, glob->alternatives) {
        const char *dot = strrchr(alternative->tail, '.');
        if (dot && strcasecmp(dot + 1, extension) == 0)
            return true;
    }
    return false;
}
