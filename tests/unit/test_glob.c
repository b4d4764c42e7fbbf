#include "graph/glob.h"

#include "lib/buffer.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static snax_arena arena;

typedef struct {
    const char *pattern, *path;
    bool matches;
} example;

static const snax_glob *compile(const char *pattern, snax_glob_dialect dialect)
{
    const snax_glob *glob = NULL;
    snax_error error;
    if (snax_glob_compile(&glob, &arena, pattern, dialect, &error) < 0)
        fail_msg("%s", error.message);
    return glob;
}

static void check_examples(const example *examples, size_t count, snax_glob_dialect dialect)
{
    for (const example *each = examples; each < examples + count; each++)
        if (snax_glob_matches(compile(each->pattern, dialect), each->path, false) != each->matches)
            fail_msg("%s should %smatch %s", each->pattern, each->matches ? "" : "not ", each->path);
}

static void graph_globs_read_like_gitignore(void **state)
{
    (void)state;
    static const example examples[] = {
        {"*.png", "a.png", true},
        {"*.png", "deep/down/.png", true},
        {"*.png", "a.png/b", false},
        {"*.png", "png", false},
        {"*", "", false},
        {"wood.png", "tex/wood.png", true},
        {"wood.png", "tex/plywood.png", false},
        {"/wood.png", "tex/wood.png", false},
        {"./wood.png", "tex/wood.png", false},
        {"./wood.png", "wood.png", true},
        {"tex/*.png", "tex/a.png", true},
        {"tex/*.png", "tex/sub/a.png", false},
        {"tex/*.png", "art/tex/a.png", false},
        {"tex/**/*.png", "tex/a.png", true},
        {"tex/**/*.png", "tex/b/c/a.png", true},
        {"**/tex/*", "art/tex/a", true},
        {"tex/**", "tex/b/c", true},
        {"tex/**", "tex", false},
        {"a**b", "a/b", false},
        {"lod?.obj", "lod1.obj", true},
        {"lod?.obj", "lod.obj", false},
        {"lod[0-2].obj", "lod3.obj", false},
        {"lod[!0-2].obj", "lod3.obj", true},
        {"[[:digit:]]*", "7up", true},
        {"a[[]1].png", "a[1].png", true},
    };
    check_examples(examples, SNAX_COUNT(examples), SNAX_GLOB_GRAPH);
}

static void graph_globs_have_braces_and_forgive_spelling(void **state)
{
    (void)state;
    static const example examples[] = {
        {"*.{png,tga}", "a.tga", true},
        {"*.{png,tga}", "a.jpg", false},
        {"*.{jp{e,}g,png}", "a.jpg", true},
        {"{ui/*.png,*.ico}", "deep/a.ico", true},
        {"{ui/*.png,*.ico}", "deep/ui/a.png", false},
        {"{a[,]b,c}", "a,b", true},
        {"[{]a[}]", "{a}", true},
        {"a,b.png", "a,b.png", true},
        {"hero *.png", "hero 2.png", true},
        {"*.PNG", "X.png", true},
        {"Tex/[A-C]*.png", "TEX/b.PNG", true},
        {"tex\\*.png", "tex/a.png", true},
        {".\\tex\\\\**\\*.png", "tex/b/a.png", true},
        {" *.png\n", "a.png", true},
    };
    check_examples(examples, SNAX_COUNT(examples), SNAX_GLOB_GRAPH);
}

static void graph_globs_ignore_unicode_case_and_form(void **state)
{
    (void)state;
    static const example examples[] = {
        {"carr\u00E9.png", "CARR\u00C9.png", true},
        {"carr\u00E9.png", "carre\u0301.png", true},
        {"carre\u0301.png", "carr\u00E9.png", true},
        {"carr?.png", "carre\u0301.png", true},
        {"carre*", "carre\u0301.png", false},
        {"*??", "\u6728", false},
        {"[\u0410-\u042F].png", "\u0436.png", true},
        {"*.ktx", "a.\u212Atx", true},
        {"*.png", "\xFF\xFE.PNG", true},
        {"?.png", "\xFF.png", true},
        {"[\u00FF].png", "\xFF.png", false},
        {"a?", "a\xE2", true},
        {"\u00E9/*.png", "\u00C9/\xFF.png", true},
    };
    check_examples(examples, SNAX_COUNT(examples), SNAX_GLOB_GRAPH);
}

static void gitignore_lines_follow_git(void **state)
{
    (void)state;
    static const example exact[] = {
        {"*.png", "a.PNG", false}, {"*.{a,b}", "x.a", false}, {"*.{a,b}", "x.{a,b}", true}, {"a  ", "a", true},
        {"a\\  ", "a ", true},     {" a", "a", false},        {"\\#a", "#a", true},         {"\\!a", "!a", true},
        {"a\\*", "ab", false},     {"a\\", "a", false},       {"[a", "[a", false},          {"[]]", "]", true},
        {"[a-]", "-", true},       {"[^a]", "b", true},       {"[[:nope:]]", "n", false},   {"a[/]b", "a/b", false},
        {"?", "\u00E9", false},    {"a/***/b", "a/b", true},  {"./a", "a", false},          {"/", "a", false},
        {"", "a", false},
    };
    check_examples(exact, SNAX_COUNT(exact), SNAX_GLOB_GITIGNORE);
    static const example folded[] = {{"*.png", "a.PNG", true}, {"[A-C]", "b", true}, {"\u00E9", "\u00C9", false}};
    check_examples(folded, SNAX_COUNT(folded), SNAX_GLOB_GITIGNORE_FOLD);
}

static void a_trailing_slash_means_folders(void **state)
{
    (void)state;
    const snax_glob *glob = compile("{wip/,*.bak}", SNAX_GLOB_GRAPH);
    assert_true(snax_glob_matches(glob, "art/WIP", true));
    assert_false(snax_glob_matches(glob, "art/wip", false));
    assert_false(snax_glob_matches(glob, "art/wip/a.png", false));
    assert_true(snax_glob_covers(glob, "art/wip/a.png", false));
    assert_true(snax_glob_covers(glob, "old.bak/a.png", false));
    assert_false(snax_glob_covers(glob, "art/wip", false));
    assert_false(snax_glob_covers(NULL, "art", true));
}

static void searches_skip_folders_that_cannot_match(void **state)
{
    (void)state;
    const snax_glob *glob = compile("shaders/*/*.glsl", SNAX_GLOB_GRAPH);
    assert_true(snax_glob_may_match_below(glob, ""));
    assert_true(snax_glob_may_match_below(glob, "Shaders/lib"));
    assert_false(snax_glob_may_match_below(glob, "levels"));
    assert_false(snax_glob_may_match_below(glob, "shaders/lib/x.glsl"));
    assert_true(snax_glob_may_match_below(compile("*.glsl", SNAX_GLOB_GRAPH), "any/where"));
}

static void globs_say_how_their_matches_start(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"Hero@*.fbx", "hero@"},  {"/Chars/Hero/*.fbx", "/chars/hero/"},
        {"art/**/Hero?", "hero"}, {"art/*/*.a", "/art/"},
        {"*.png", "/"},           {"a/{bc,bd}", "/a/b"},
        {"{/a,b}", ""},           {"./\u00c4.a", "/\u00e4.a"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(snax_glob_start(&arena, compile(cases[i][0], SNAX_GLOB_GRAPH)), cases[i][1]);
    assert_string_equal(snax_glob_spell(&arena, "Art/A\u0308.PNG"), "art/\u00e4.png");
}

static const char *repeat(const char *text, int times)
{
    const char *repeated = "";
    while (times-- > 0)
        repeated = snax_arena_format(&arena, "%s%s", repeated, text);
    return repeated;
}

static void bad_globs_name_cause_and_fix(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "names nothing"},
        {"/", "names nothing"},
        {"{,}", "names nothing"},
        {"!*.png", "starts with \"!\", which graphs do not have; use exclude"},
        {"{a,!b}", "starts with \"!\""},
        {"*.{png,tga", "has a \"{\" with no \"}\"; close it"},
        {"*.png}", "has a \"}\" with no \"{\""},
        {"*.{png, tga}", "has a space after a comma"},
        {"*.png;*.tga", "write several as one glob"},
        {"*.png, *.tga", "write several as one glob"},
        {"a[1.png", "write [[] for the character"},
        {"../art/*.png", "reaches outside the sources"},
        {"C:\\art\\*.png", "reaches outside the sources"},
        {repeat("{a,b}", 11), "more than 1024 choices"},
        {repeat("{", 17), "nests braces more than 16 deep"},
        {repeat("0123456789", 410), "is longer than 4096 bytes"},
    };
    for (size_t i = 0; i < SNAX_COUNT(cases); i++) {
        const snax_glob *glob = NULL;
        snax_error error = {0};
        assert_int_equal(snax_glob_compile(&glob, &arena, cases[i][0], SNAX_GLOB_GRAPH, &error), -1);
        if (!strstr(error.message, cases[i][1]))
            fail_msg("expected \"%s\" in: %s", cases[i][1], error.message);
    }
}

/* A matcher that tried every split would not finish these. */
static void many_stars_do_not_explode(void **state)
{
    (void)state;
    assert_false(snax_glob_matches(compile(repeat("*a", 100), SNAX_GLOB_GRAPH), repeat("a", 99), false));
    const char *deep = snax_arena_format(&arena, "%s[b]", repeat("**/a/", 50));
    assert_false(snax_glob_covers(compile(deep, SNAX_GLOB_GRAPH), repeat("a/", 500), false));
}

/* The definition, slowly: for lower-case patterns of letters, dots, slashes, ?, * and **. */
static bool naive_match(const char *pattern, const char *path, bool part_start)
{
    size_t stars = strspn(pattern, "*");
    if (stars > 1 && part_start && !pattern[stars])
        return *path != '\0';
    if (stars > 1 && part_start && pattern[stars] == '/') {
        const char *slash = strchr(path, '/');
        return naive_match(pattern + stars + 1, path, true) || (slash && naive_match(pattern, slash + 1, true));
    }
    if (stars)
        return naive_match(pattern + stars, path, false) ||
               (*path && *path != '/' && naive_match(pattern, path + 1, false));
    if (!*pattern || !*path)
        return *pattern == *path;
    bool same = *pattern == '?' ? *path != '/' : *pattern == (*path == 'A' ? 'a' : *path);
    return same && naive_match(pattern + 1, path + 1, *pattern == '/');
}

static bool naive_matches(const char *pattern, const char *path)
{
    const char *slash = strrchr(path, '/');
    return naive_match(pattern, slash && !strchr(pattern, '/') ? slash + 1 : path, true);
}

static size_t pick(unsigned *seed, size_t count)
{
    return (size_t)rand_r(seed) % count;
}

static char *random_path(unsigned *seed, const char *const *pieces, size_t count)
{
    snax_buffer text = {0};
    for (size_t parts = 1 + pick(seed, 4); parts > 0; parts--) {
        for (size_t length = 1 + pick(seed, 2); length > 0; length--)
            snax_buffer_add_text(&text, pieces[pick(seed, count)]);
        snax_buffer_add_text(&text, parts > 1 ? "/" : "");
    }
    char *path = snax_arena_strdup(&arena, text.data);
    snax_buffer_free(&text);
    return path;
}

static void random_globs_agree_with_the_definition(void **state)
{
    (void)state;
    static const char *const pattern_pieces[] = {"a", "b", ".b", "?", "*", "*", "**"};
    static const char *const name_pieces[] = {"a", "A", "b", ".b", "\xFF"};
    unsigned seed = 1;
    int matched = 0;
    for (int round = 0; round < 20000; round++) {
        const char *first = random_path(&seed, pattern_pieces, SNAX_COUNT(pattern_pieces));
        const char *second = random_path(&seed, pattern_pieces, SNAX_COUNT(pattern_pieces));
        const snax_glob *glob = compile(snax_arena_format(&arena, "{%s,%s}", first, second), SNAX_GLOB_GRAPH);
        char *path = random_path(&seed, name_pieces, SNAX_COUNT(name_pieces));
        bool matches = naive_matches(first, path) || naive_matches(second, path);
        bool covers = matches;
        for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
            const char *folder = snax_arena_copy(&arena, path, (size_t)(slash - path));
            covers = covers || naive_matches(first, folder) || naive_matches(second, folder);
            assert_true(!matches || snax_glob_may_match_below(glob, folder));
        }
        if (snax_glob_matches(glob, path, false) != matches || snax_glob_covers(glob, path, false) != covers)
            fail_msg("%s against %s", snax_glob_pattern(glob), path);
        matched += matches;
        snax_arena_free(&arena);
    }
    assert_in_range(matched, 2000, 18000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(graph_globs_read_like_gitignore),
        cmocka_unit_test(graph_globs_have_braces_and_forgive_spelling),
        cmocka_unit_test(graph_globs_ignore_unicode_case_and_form),
        cmocka_unit_test(gitignore_lines_follow_git),
        cmocka_unit_test(a_trailing_slash_means_folders),
        cmocka_unit_test(searches_skip_folders_that_cannot_match),
        cmocka_unit_test(globs_say_how_their_matches_start),
        cmocka_unit_test(bad_globs_name_cause_and_fix),
        cmocka_unit_test(many_stars_do_not_explode),
        cmocka_unit_test(random_globs_agree_with_the_definition),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    snax_arena_free(&arena);
    return failures;
}
