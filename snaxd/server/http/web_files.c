/* The files of the web page, compiled in. The page names the others by a path that has the hash of them all, so that a
 * browser can keep them. */
#include "server/http/routes.h"

#include "lib/hash.h"
#include "lib/text.h"

#include <string.h>

#define SCRIPT "text/javascript; charset=utf-8"

/* Every file that is served: its name in web/, in two halves, and its type. The Makefile lists the scripts. */
#define FILES(X)                                                                                                       \
    X(index, html, "text/html; charset=utf-8")                                                                         \
    X(style, css, "text/css; charset=utf-8")                                                                           \
    X(assets, css, "text/css; charset=utf-8")                                                                          \
    X(viewer, css, "text/css; charset=utf-8")                                                                          \
    X(icon, svg, "image/svg+xml")                                                                                      \
    WEB_SCRIPTS(X)

/* The path is from the repository's root, where make runs. */
#define EMBED(stem, extension, type)                                                                                   \
    __asm__(".pushsection .rodata\n"                                                                                   \
            ".globl snax_web_" #stem "_" #extension ", snax_web_" #stem "_" #extension "_end\n"                        \
            ".hidden snax_web_" #stem "_" #extension ", snax_web_" #stem "_" #extension "_end\n"                       \
            "snax_web_" #stem "_" #extension ":\n"                                                                     \
            ".incbin \"web/" #stem "." #extension "\"\n"                                                               \
            "snax_web_" #stem "_" #extension "_end:\n"                                                                 \
            ".popsection\n");                                                                                          \
    extern const unsigned char snax_web_##stem##_##extension[] __attribute__((visibility("hidden")));                  \
    extern const unsigned char snax_web_##stem##_##extension##_end[] __attribute__((visibility("hidden")));
FILES(EMBED)

#define ENTRY(stem, extension, type)                                                                                   \
    {"/" #stem "." #extension, type, snax_web_##stem##_##extension, snax_web_##stem##_##extension##_end},
static const struct {
    const char *path, *type;
    const unsigned char *start, *end;
} files[] = {FILES(ENTRY)};

static char version[sizeof "/0123456789abcdef/"];
static snax_buffer page;

static void make_page(void)
{
    static const char WORD[] = "VERSION/";
    snax_hasher *hasher = snax_hash_begin();
    for (size_t i = 0; i < SNAX_COUNT(files); i++)
        snax_hash_add(hasher, files[i].start, (size_t)(files[i].end - files[i].start));
    snax_hash hash = snax_hash_finish(hasher);
    snprintf(version, sizeof version, "/%.16s/", snax_hash_hex(&hash).text);
    const char *start = (const char *)files[0].start;
    const char *end = (const char *)files[0].end;
    for (const char *at; (at = memmem(start, (size_t)(end - start), WORD, strlen(WORD))); start = at + strlen(WORD))
        snax_buffer_format(&page, "%.*s%s", (int)(at - start), start, version + 1);
    snax_buffer_add(&page, start, (size_t)(end - start));
}

bool snax_web_find(snax_web_file *out, const char *url_path)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, make_page);
    if (strcmp(url_path, "/") == 0 || strcmp(url_path, files[0].path) == 0) {
        *out = (snax_web_file){files[0].type, snax_buffer_bytes(&page), false};
        return true;
    }
    bool is_fixed = snax_text_starts_with(url_path, version);
    const char *path = url_path + (is_fixed ? strlen(version) - 1 : 0);
    for (size_t i = 1; i < SNAX_COUNT(files); i++) {
        if (strcmp(files[i].path, path) == 0) {
            snax_bytes bytes = {files[i].start, (size_t)(files[i].end - files[i].start)};
            *out = (snax_web_file){files[i].type, bytes, is_fixed};
            return true;
        }
    }
    return false;
}
