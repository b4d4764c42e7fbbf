#include "server/http/url.h"

#include "base/fold.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define UNRESERVED "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-._~" DIGITS

enum { MAX_DIGITS = 18 };

bool snax_url_parse_number(int64_t *out, const char *text)
{
    size_t length = strspn(text, DIGITS);
    if (length == 0 || length > MAX_DIGITS || text[length])
        return false;
    *out = strtoll(text, NULL, 10);
    return true;
}

bool snax_url_parse_authority(snax_authority *out, snax_arena *arena, const char *text)
{
    bool bracketed = *text == '[';
    const char *host = text + bracketed;
    size_t length = strspn(host, bracketed ? "abcdefABCDEF:." DIGITS : UNRESERVED);
    if (length == 0 || (bracketed && host[length] != ']'))
        return false;
    const char *rest = host + length + bracketed;
    int64_t port = -1;
    if (*rest && (*rest != ':' || !snax_url_parse_number(&port, rest + 1) || port > UINT16_MAX))
        return false;
    *out = (snax_authority){snax_fold(arena, snax_arena_copy(arena, host, length)), (int)port};
    return true;
}

char *snax_url_encode(snax_arena *arena, const char *text)
{
    char *encoded = snax_arena_alloc(arena, 3 * strlen(text) + 1);
    for (char *end = encoded; *text; text++) {
        if (strchr(UNRESERVED, *text))
            *end++ = *text;
        else
            end += snprintf(end, sizeof "%FF", "%%%02X", (unsigned char)*text);
    }
    return encoded;
}

char *snax_url_decode(snax_arena *arena, const char *text)
{
    char *decoded = snax_arena_alloc(arena, strlen(text) + 1);
    for (char *end = decoded; *text; end++) {
        bool escaped = *text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        if (escaped)
            *end = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
        else
            *end = (char)(*text == '+' ? ' ' : *text);
        if (!*end)
            return NULL;
        text += escaped ? 3 : 1;
    }
    return decoded;
}
