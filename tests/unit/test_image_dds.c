/* The DDS header, written and read back. */
#include "image/dds.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static snax_dds odd_texture(snax_pixel_format format, snax_image_content content)
{
    return (snax_dds){.size = {5, 7}, .mip_count = 3, .format = format, .marked = true, .content = content};
}

static void test_levels_take_whole_blocks(void **state)
{
    (void)state;
    snax_dds dds = odd_texture(SNAX_PIXELS_BC1, SNAX_CONTENT_COLOR);
    assert_int_equal(snax_dds_level_offset(&dds, 0), 128);
    assert_int_equal(snax_dds_level_offset(&dds, 3), 128 + 8 * (4 + 1 + 1));
    dds.format = SNAX_PIXELS_BC3;
    assert_int_equal(snax_dds_level_offset(&dds, 3), 128 + 16 * (4 + 1 + 1));
    dds.format = SNAX_PIXELS_RGBA8;
    assert_int_equal(snax_dds_level_offset(&dds, 3), 128 + 4 * (35 + 6 + 1));
}

static void test_a_header_reads_back_unless_cut_short(void **state)
{
    (void)state;
    for (snax_pixel_format format = 0; format < SNAX_PIXELS_COUNT; format++) {
        for (snax_image_content content = 0; content <= SNAX_CONTENT_DATA; content++) {
            unsigned char file[512] = {0};
            snax_dds written = odd_texture(format, content), read;
            snax_dds_write_header(file, &written);
            size_t size = snax_dds_level_offset(&written, written.mip_count);

            assert_null(snax_dds_read_header(&read, (snax_bytes){file, size}));
            assert_memory_equal(&read.size, &written.size, sizeof read.size);
            assert_int_equal(read.mip_count, 3);
            assert_int_equal(read.format, format);
            assert_int_equal(read.content, content);
            assert_true(read.marked);
            for (size_t len = 4; len < size; len++)
                assert_non_null(strstr(snax_dds_read_header(&read, (snax_bytes){file, len}), "truncated"));
        }
    }
}

static void test_no_altered_header_points_past_the_file(void **state)
{
    (void)state;
    snax_dds written = odd_texture(SNAX_PIXELS_BC3, SNAX_CONTENT_COLOR), read;
    size_t size = snax_dds_level_offset(&written, written.mip_count);
    int refused = 0;
    for (size_t at = 0; at < 128; at++) {
        for (int value = 0; value < 256; value++) {
            unsigned char file[512] = {0};
            snax_dds_write_header(file, &written);
            file[at] = (unsigned char)value;
            if (snax_dds_read_header(&read, (snax_bytes){file, size}))
                refused++;
            else
                assert_in_range(snax_dds_level_offset(&read, read.mip_count), 129, size);
        }
    }
    assert_true(refused > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_levels_take_whole_blocks),
        cmocka_unit_test(test_a_header_reads_back_unless_cut_short),
        cmocka_unit_test(test_no_altered_header_points_past_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
