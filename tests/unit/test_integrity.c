/* Checking bytes by their hash, and then by their fingerprint. */
#include "lib/integrity/check.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static bool passes(const snax_content *expected, const unsigned char *bytes, size_t size, size_t cut)
{
    snax_checker *checker = snax_checker_begin(expected);
    snax_checker_add(checker, bytes, cut);
    snax_checker_add(checker, bytes + cut, size - cut);
    snax_hash hash = snax_checker_finish(checker);
    return snax_hash_equal(&hash, &expected->hash);
}

static void check_size(size_t size, bool has_fingerprint)
{
    unsigned char *bytes = snax_alloc(size + 1);
    snax_content content = {snax_hash_bytes(bytes, size), .size = size};
    assert_true(passes(&content, bytes, size, 0));
    assert_true(passes(&content, bytes, size, 1001));
    assert_false(passes(&content, bytes, size - 1, 0));
    assert_false(passes(&content, bytes, size + 1, 0));
    for (size_t at = 0; at < size; at += (size - 1) / 4) {
        bytes[at] ^= 1;
        assert_false(passes(&content, bytes, size, at));
        bytes[at] ^= 1;
    }
    /* Only a check that takes no SHA-256 could pass for a hash that was made up. */
    snax_content made_up = {{{1, 2, 3}}, .size = size};
    snax_fingerprint_remember(&made_up.hash, snax_fingerprint_find(&content.hash));
    assert_int_equal(passes(&made_up, bytes, size, 0), has_fingerprint);
    free(bytes);
}

static void test_any_change_shows_and_a_large_file_is_hashed_once(void **state)
{
    (void)state;
    check_size(SNAX_WORTH_A_FINGERPRINT - 3, false);
    check_size(SNAX_WORTH_A_FINGERPRINT + 1, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_any_change_shows_and_a_large_file_is_hashed_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
