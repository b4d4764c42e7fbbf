#include "cli/ask/changed.h"

#include "base/files.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_LIST = 1 << 30 };

typedef enum { UTF8, UTF16_LITTLE, UTF16_BIG } encoding;

static bool begins_with(snax_bytes list, const char *mark)
{
    return list.len >= strlen(mark) && memcmp(list.data, mark, strlen(mark)) == 0;
}

static bool ends_with_pair(snax_bytes list, unsigned char first, unsigned char second)
{
    return list.len >= 2 && list.len % 2 == 0 && list.data[list.len - 2] == first && list.data[list.len - 1] == second;
}

/* With no BOM, only the last newline tells UTF-16 from short names that NULs end. */
static encoding encoding_of(snax_bytes list)
{
    if (begins_with(list, "\xFF\xFE"))
        return UTF16_LITTLE;
    if (begins_with(list, "\xFE\xFF") || (ends_with_pair(list, 0, '\n') && list.data[0] == 0))
        return UTF16_BIG;
    return ends_with_pair(list, '\n', 0) && list.data[1] == 0 ? UTF16_LITTLE : UTF8;
}

static void add_utf8(snax_buffer *out, uint32_t code)
{
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    unsigned trailing = (unsigned)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    unsigned char bytes[4];
    for (unsigned i = trailing; i > 0; i--, code >>= 6)
        bytes[i] = (unsigned char)(0x80 | (code & 0x3F));
    bytes[0] = (unsigned char)(leads[trailing] | code);
    snax_buffer_add(out, bytes, trailing + 1);
}

static uint32_t unit_at(snax_bytes list, size_t at, encoding order)
{
    const unsigned char *pair = list.data + at;
    return order == UTF16_BIG ? (uint32_t)pair[0] << 8 | pair[1] : (uint32_t)pair[1] << 8 | pair[0];
}

static bool decode_utf16(snax_buffer *out, snax_bytes list, encoding order)
{
    if (list.len % 2)
        return false;
    for (size_t at = 0; at < list.len; at += 2) {
        uint32_t code = unit_at(list, at, order);
        uint32_t next = at + 2 < list.len ? unit_at(list, at + 2, order) : 0;
        if ((code & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            code = 0x10000 + ((code & 0x3FF) << 10) + (next & 0x3FF);
            at += 2;
        } else if ((code & 0xF800) == 0xD800) {
            return false;
        }
        add_utf8(out, code);
    }
    return true;
}

/* The path that git wrote as "caf\303\251.png". A line that git would not have written is a name as it stands. */
static const char *unquote(snax_arena *arena, const char *line)
{
    static const char letters[] = "abfnrtv\\\"";
    static const char meanings[] = "\a\b\f\n\r\t\v\\\"";
    if (*line != '"')
        return line;
    char *path = snax_arena_alloc(arena, strlen(line));
    char *end = path;
    const char *c = line + 1;
    while (*c && *c != '"') {
        const char *letter = c[1] ? strchr(letters, c[1]) : NULL;
        if (*c != '\\') {
            *end++ = *c++;
        } else if (letter) {
            *end++ = meanings[letter - letters];
            c += 2;
        } else if (strspn(c + 1, "01234567") >= 3 && c[1] <= '3' && strncmp(c + 1, "000", 3) != 0) {
            *end++ = (char)((c[1] - '0') * 64 + (c[2] - '0') * 8 + (c[3] - '0'));
            c += 4;
        } else {
            return line;
        }
    }
    return strcmp(c, "\"") == 0 && *path ? path : line;
}

static void split(snax_strings *paths, snax_arena *arena, snax_bytes list)
{
    bool exact = list.len && memchr(list.data, '\0', list.len);
    for (size_t at = begins_with(list, "\xEF\xBB\xBF") ? 3 : 0; at < list.len;) {
        const unsigned char *start = list.data + at;
        const unsigned char *end = memchr(start, exact ? '\0' : '\n', list.len - at);
        size_t length = end ? (size_t)(end - start) : list.len - at;
        at += length + 1;
        if (!exact && length && start[length - 1] == '\r')
            length--;
        if (length) {
            const char *path = snax_arena_copy(arena, start, length);
            SNAX_PUSH(arena, *paths, exact ? path : unquote(arena, path));
        }
    }
}

int cli_changed_parse(snax_strings *paths, snax_arena *arena, snax_bytes list, snax_error *error)
{
    encoding order = encoding_of(list);
    snax_buffer decoded = {0};
    int rc = 0;
    if (order == UTF8)
        split(paths, arena, list);
    else if (decode_utf16(&decoded, list, order))
        split(paths, arena, snax_buffer_bytes(&decoded));
    else
        rc = snax_error_set(error, "usage", "the list of changed files is damaged UTF-16; write it again, as UTF-8");
    snax_buffer_free(&decoded);
    return rc;
}

int cli_changed_read(snax_strings *paths, snax_arena *arena, const char *file, snax_error *error)
{
    snax_buffer list = {0};
    int rc = strcmp(file, "-") == 0 ? snax_read_all(&list, STDIN_FILENO, LARGEST_LIST)
                                    : snax_read_file(&list, file, LARGEST_LIST);
    if (rc < 0)
        snax_error_from_errno(error, "cannot read the list of changed files %s", file);
    else
        rc = cli_changed_parse(paths, arena, snax_buffer_bytes(&list), error);
    snax_buffer_free(&list);
    return rc;
}
