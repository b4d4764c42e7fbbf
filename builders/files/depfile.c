#include "files/depfile.h"

#include <string.h>

#define BLANKS " \t\r"

/* The length of the backslash and line end that join two lines, or 0. */
static size_t continuation_at(const char *at)
{
    if (at[0] != '\\')
        return 0;
    size_t length = at[1] == '\r' ? 2 : 1;
    if (!at[length])
        return length;
    return at[length] == '\n' ? length + 1 : 0;
}

static char *skip_blanks(char *at)
{
    for (;;) {
        at += strspn(at, BLANKS);
        size_t joined = continuation_at(at);
        if (!joined)
            return at;
        at += joined;
    }
}

static bool ends_word(const char *at)
{
    return !*at || strchr(BLANKS "\n", *at) || continuation_at(at);
}

/* Unescapes the word at *at in place, steps past it and returns its new length. As in Make, backslashes are plain
 * except before a space, where each pair is one and an odd one keeps the space. A colon ends a target only before a
 * blank, since names may hold colons. */
static size_t read_word(char **at, bool is_target)
{
    char *from = *at;
    char *to = from;
    while (!ends_word(from) && !(is_target && *from == ':' && ends_word(from + 1))) {
        size_t backslashes = strspn(from, "\\");
        if (backslashes && (from[backslashes] == ' ' || from[backslashes] == '\t')) {
            memset(to, '\\', backslashes / 2);
            to += backslashes / 2;
            from += backslashes;
            if (backslashes % 2 == 0)
                break;
        } else if ((from[0] == '\\' && (from[1] == '#' || from[1] == ':')) || (from[0] == '$' && from[1] == '$')) {
            from++;
        }
        *to++ = *from++;
    }
    size_t length = (size_t)(to - *at);
    *at = from;
    return length;
}

/* Leading ".." parts stay. */
static void resolve_dots(char *path)
{
    char *top = path + (*path == '/');
    char *floor = top;
    char *to = top;
    for (const char *part = top + strspn(top, "/"); *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        bool climbs = length == 2 && part[0] == '.' && part[1] == '.';
        if (climbs && to > floor) {
            while (to > floor && *--to != '/')
                continue;
        } else if (length != 1 || *part != '.') {
            if (to > top)
                *to++ = '/';
            memmove(to, part, length);
            to += length;
            floor = climbs ? to : floor;
        }
        part += length;
    }
    *to = '\0';
}

bool snax_depfile_parse(char *text, void (*found)(void *context, const char *path), void *context)
{
    enum { LINE_START, TARGETS, PREREQUISITES } place = LINE_START;
    bool any = false;
    for (char *at = skip_blanks(text); *at; at = skip_blanks(at)) {
        if (*at == '\n') {
            if (place == TARGETS)
                return false;
            place = LINE_START;
            at++;
        } else if (*at == '#' && place == LINE_START) {
            at += strcspn(at, "\n");
        } else if (place != PREREQUISITES) {
            read_word(&at, true);
            place = *at == ':' ? PREREQUISITES : TARGETS;
            at += place == PREREQUISITES;
        } else {
            char *word = at;
            char *end = word + read_word(&at, false);
            char following = *end;
            *end = '\0';
            resolve_dots(word);
            found(context, word);
            *end = following;
            any = true;
        }
    }
    return any && place != TARGETS;
}
