/* utf8.h: telling UTF-8 from the older encodings that art tools also write. */
#pragma once

#include <snax/builder.h>
#include <utf8proc.h>

/* Bytes in the character at an offset; 0 if there is none. */
static inline size_t snax_utf8_size_at(snax_bytes text, size_t at)
{
    utf8proc_int32_t character;
    if (text.data[at] < 0x80)
        return 1;
    utf8proc_ssize_t size = utf8proc_iterate(text.data + at, (utf8proc_ssize_t)(text.len - at), &character);
    return size > 0 ? (size_t)size : 0;
}

static inline bool snax_utf8_is_valid(snax_bytes text)
{
    for (size_t at = 0, size; at < text.len; at += size)
        if ((size = snax_utf8_size_at(text, at)) == 0)
            return false;
    return true;
}
