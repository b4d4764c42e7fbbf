/* Telling sRGB from other ICC profiles. */
#include "image/icc.h"
#include "image/srgb.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { TAG_COUNT = 128, MOST_TAGS = 8 };

typedef struct {
    unsigned char data[1024];
    size_t len;
} test_profile;

static void store(unsigned char *at, size_t value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        at[i] = (unsigned char)(value >> 8 * (bytes - 1 - i));
}

/* Returns where the tag's body goes, after its type. */
static unsigned char *add_tag(test_profile *profile, const char *name, const char *type, size_t body_len)
{
    if (profile->len == 0)
        profile->len = TAG_COUNT + 4 + 12 * MOST_TAGS;
    size_t index = profile->data[TAG_COUNT + 3]++;
    unsigned char *entry = profile->data + TAG_COUNT + 4 + 12 * index, *tag = profile->data + profile->len;
    memcpy(entry, name, 4);
    store(entry + 4, profile->len, 4);
    store(entry + 8, 8 + body_len, 4);
    memcpy(tag, type, 4);
    profile->len += 8 + body_len;
    return tag + 8;
}

static void store_fixed(unsigned char *at, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        store(at + 4 * i, (size_t)(values[i] * 65536), 4);
}

static void add_gamma(test_profile *profile, const char *name, double gamma)
{
    unsigned char *body = add_tag(profile, name, "curv", 6);
    store(body, 1, 4);
    store(body + 4, (size_t)(gamma * 256), 2);
}

/* Each channel states its curve in a different way. */
static test_profile rgb_profile(double red_x, double blue_gamma)
{
    test_profile profile = {0};
    store_fixed(add_tag(&profile, "rXYZ", "XYZ ", 12), (double[]){red_x, 0.2225, 0.0139}, 3);
    store_fixed(add_tag(&profile, "gXYZ", "XYZ ", 12), (double[]){0.3851, 0.7169, 0.0971}, 3);
    store_fixed(add_tag(&profile, "bXYZ", "XYZ ", 12), (double[]){0.1431, 0.0606, 0.7141}, 3);

    unsigned char *formula = add_tag(&profile, "rTRC", "para", 24);
    store(formula, 3, 2);
    store_fixed(formula + 4, (double[]){2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}, 5);
    unsigned char *table = add_tag(&profile, "gTRC", "curv", 4 + 2 * 26);
    store(table, 26, 4);
    for (size_t i = 0; i < 26; i++)
        store(table + 4 + 2 * i, (size_t)(65535 * snax_srgb_to_linear((double)i / 25)), 2);
    add_gamma(&profile, "bTRC", blue_gamma);
    return profile;
}

static test_profile named(test_profile profile, const char *name, bool utf16)
{
    size_t len = strlen(name), header = utf16 ? 20 : 4, unit = utf16 ? 2 : 1;
    unsigned char *body = add_tag(&profile, "desc", utf16 ? "mluc" : "desc", header + unit * len);
    store(body + (utf16 ? 12 : 0), unit * len, 4);
    if (utf16)
        store(body + 16, 8 + header, 4);
    for (size_t i = 0; i < len; i++)
        store(body + header + unit * i, (unsigned char)name[i], (int)unit);
    return profile;
}

static bool is_srgb(test_profile profile)
{
    return snax_icc_is_srgb((snax_bytes){profile.data, profile.len});
}

static void test_content_decides_rather_than_the_name(void **state)
{
    (void)state;
    assert_true(is_srgb(named(rgb_profile(0.4361, 2.2), "My monitor", false)));
    assert_false(is_srgb(named(rgb_profile(0.5151, 2.2), "sRGB", false)));
    assert_false(is_srgb(rgb_profile(0.4361, 1.0)));
    assert_false(is_srgb(rgb_profile(0.4361, 2.4)));
}

static void test_grey_and_table_profiles(void **state)
{
    (void)state;
    test_profile grey = {0}, pale = {0};
    add_gamma(&grey, "kTRC", 2.2);
    add_gamma(&pale, "kTRC", 1.8);
    assert_true(is_srgb(grey));
    assert_false(is_srgb(pale));
    assert_true(is_srgb(named((test_profile){0}, "sRGB v4 preference", true)));
    assert_false(is_srgb(named((test_profile){0}, "Scanner", true)));
}

static void test_names_are_one_printable_line(void **state)
{
    (void)state;
    for (int utf16 = 0; utf16 < 2; utf16++) {
        test_profile profile = named((test_profile){0}, "Wide\ngamut \xe9 RGB", utf16);
        char name[13];
        snax_icc_name(name, sizeof name, (snax_bytes){profile.data, profile.len});
        assert_string_equal(name, "Wide?gamut ?");
    }
}

static void test_damaged_profiles_are_read_within_bounds(void **state)
{
    (void)state;
    test_profile profile = named(rgb_profile(0.4361, 2.2), "Name", true);
    for (size_t at = 1; at < profile.len; at++) {
        unsigned char *cut = malloc(at), *altered = malloc(profile.len);
        memcpy(cut, profile.data, at);
        memcpy(altered, profile.data, profile.len);
        altered[at] ^= 0xff;

        char name[80];
        snax_icc_name(name, sizeof name, (snax_bytes){cut, at});
        assert_string_equal(name, "");
        snax_icc_name(name, sizeof name, (snax_bytes){altered, profile.len});
        assert_null(strchr(name, '\n'));
        bool in_header = at < TAG_COUNT; /* which says nothing that matters here */
        assert_true(snax_icc_is_srgb((snax_bytes){altered, profile.len}) || !in_header);
        free(cut);
        free(altered);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_content_decides_rather_than_the_name),
        cmocka_unit_test(test_grey_and_table_profiles),
        cmocka_unit_test(test_names_are_one_printable_line),
        cmocka_unit_test(test_damaged_profiles_are_read_within_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
