/* The sRGB tables and the mip filter. */
#include "common/lone_job.h"
#include "image/pixels/srgb.h"
#include "image/process/mips.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define PIXELS(...) ((unsigned char[]){__VA_ARGS__})

static snax_mips full_chain(const snax_image *image, snax_image_content content)
{
    snax_mips mips;
    snax_extent size = {image->width, image->height};
    snax_mips_recipe recipe = {.content = content, .top = size, .count = snax_mips_full_count(size)};
    assert_int_equal(snax_mips_make(&mips, image, &recipe), 0);
    return mips;
}

static void check_average(snax_image_content content, snax_image image, const unsigned char *expected)
{
    snax_mips mips = full_chain(&image, content);
    assert_memory_equal(mips.levels[mips.count - 1].pixels, expected, 4);
    free(mips.storage);
}

static void test_srgb_follows_the_standard(void **state)
{
    (void)state;
    const snax_srgb_tables *srgb = snax_srgb();
    for (int code = 0; code < 256; code++) {
        double x = code / 255.0;
        assert_true(fabs(snax_srgb_to_linear(x) - (x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4))) < 1e-14);
        assert_int_equal(snax_srgb_encode(srgb, srgb->linear[code]), code);
    }
    for (int i = 0; i <= 100000; i++) {
        double light = i / 100000.0;
        double exact = 255 * (light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055);
        assert_true(fabs(snax_srgb_encode(srgb, (float)light) - exact) < 0.5001);
    }
}

static void test_colour_is_averaged_as_light_and_data_as_numbers(void **state)
{
    (void)state;
    snax_image black_white = {.width = 2, .height = 1, .pixels = PIXELS(0, 0, 0, 255, 255, 255, 255, 255)};
    check_average(SNAX_CONTENT_COLOR, black_white, PIXELS(188, 188, 188, 255));
    check_average(SNAX_CONTENT_DATA, black_white, PIXELS(128, 128, 128, 255));
}

static void test_only_colour_is_weighted_by_alpha(void **state)
{
    (void)state;
    snax_image red_clear = {.width = 1, .height = 2, .pixels = PIXELS(255, 0, 0, 255, 255, 255, 255, 0)};
    check_average(SNAX_CONTENT_COLOR, red_clear, PIXELS(255, 0, 0, 128));
    check_average(SNAX_CONTENT_DATA, red_clear, PIXELS(255, 128, 128, 128));
    check_average(SNAX_CONTENT_COLOR,
                  (snax_image){.width = 2, .height = 1, .pixels = PIXELS(0, 0, 0, 2, 255, 255, 255, 0)},
                  PIXELS(0, 0, 0, 1));
}

static void test_transparent_areas_keep_their_colour(void **state)
{
    (void)state;
    check_average(SNAX_CONTENT_COLOR,
                  (snax_image){.width = 2, .height = 1, .pixels = PIXELS(9, 200, 0, 0, 9, 200, 255, 0)},
                  PIXELS(9, 200, 188, 0));
}

static void test_normals_keep_unit_length(void **state)
{
    (void)state;
    snax_image right_and_out = {.width = 2, .height = 1, .pixels = PIXELS(255, 128, 128, 0, 128, 128, 255, 100)};
    check_average(SNAX_CONTENT_NORMALS, right_and_out, PIXELS(218, 128, 218, 50));
    snax_image opposed = {.width = 2, .height = 1, .pixels = PIXELS(255, 128, 128, 255, 0, 127, 127, 255)};
    check_average(SNAX_CONTENT_NORMALS, opposed, PIXELS(128, 128, 255, 255));
}

static void test_an_odd_side_shares_its_middle_pixel(void **state)
{
    (void)state;
    /* Red is in the first pixel, green in the middle one and blue in the last. */
    unsigned char pixels[4 * 5] = {[0] = 250, [9] = 250, [18] = 250};
    const snax_image shapes[] = {{.width = 5, .height = 1, .pixels = pixels},
                                 {.width = 1, .height = 5, .pixels = pixels}};
    for (size_t i = 0; i < 2; i++) {
        snax_mips mips = full_chain(&shapes[i], SNAX_CONTENT_DATA);
        assert_memory_equal(mips.levels[1].pixels, PIXELS(100, 50, 0, 0, 0, 50, 100, 0), 8);
        assert_memory_equal(mips.levels[2].pixels, PIXELS(50, 50, 50, 0), 4);
        free(mips.storage);
    }
}

static void test_a_flat_picture_stays_flat_at_any_size(void **state)
{
    (void)state;
    const snax_extent sizes[] = {{1, 1}, {5, 7}, {1021, 453}, {SNAX_IMAGE_MAX_SIDE, 3}};
    const unsigned counts[] = {1, 3, 10, SNAX_MIPS_MAX};
    const unsigned char color[4] = {1, 130, 255, 77};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        snax_image image = {.width = sizes[i].width,
                            .height = sizes[i].height,
                            .pixels = calloc((size_t)sizes[i].width * sizes[i].height, 4)};
        for (size_t p = 0; p < snax_image_pixel_count(&image); p++)
            memcpy(image.pixels + 4 * p, color, 4);
        snax_mips mips = full_chain(&image, SNAX_CONTENT_COLOR);
        assert_int_equal(mips.count, counts[i]);
        assert_int_equal(snax_image_pixel_count(&mips.levels[mips.count - 1]), 1);
        for (unsigned level = 0; level < mips.count; level++)
            assert_memory_equal(mips.levels[level].pixels, image.pixels,
                                4 * snax_image_pixel_count(&mips.levels[level]));
        free(mips.storage);
        free(image.pixels);
    }
}

static void check_fit(snax_extent size, uint32_t max_side, uint32_t step, snax_extent expected)
{
    snax_extent fitted = snax_mips_fit(size, max_side, step);
    assert_int_equal(fitted.width, expected.width);
    assert_int_equal(fitted.height, expected.height);
}

static void test_fit(void **state)
{
    (void)state;
    check_fit((snax_extent){100, 52}, 100, 4, (snax_extent){100, 52});
    check_fit((snax_extent){512, 2048}, 1024, 4, (snax_extent){256, 1024});
    check_fit((snax_extent){1500, 1000}, 1024, 1, (snax_extent){1024, 683});
    check_fit((snax_extent){1500, 1000}, 1024, 4, (snax_extent){1024, 684});
    check_fit((snax_extent){64, 64}, 30, 4, (snax_extent){28, 28});
    check_fit((snax_extent){4096, 4}, 64, 4, (snax_extent){64, 4});
    check_fit((snax_extent){64, 8}, 2, 4, (snax_extent){2, 1});
}

static int compare_bands(snax_job *job, void *context)
{
    (void)context;
    snax_extent size = {1000, 1064}; /* the last band is short, and the fourth level is no exact half */
    snax_image image = {
        .width = size.width, .height = size.height, .pixels = snax_job_alloc(job, size.width, 4 * (size_t)size.height)};
    for (uint32_t i = 0; i < 4 * size.width * size.height; i++)
        image.pixels[i] = (unsigned char)(i * i * 2654435761U >> 24);
    for (int variant = 0; variant < 3; variant++) {
        snax_mips_recipe recipe = {.content = variant ? SNAX_CONTENT_COLOR : SNAX_CONTENT_NORMALS,
                                   .top = size,
                                   .count = snax_mips_full_count(size),
                                   .halves = variant == 2,
                                   .premultiply = variant == 2};
        snax_mips whole, banded;
        assert_int_equal(snax_mips_make(&whole, &image, &recipe), 0);
        recipe.job = job;
        assert_int_equal(snax_mips_make(&banded, &image, &recipe), 0);
        size_t before_last = (size_t)(whole.levels[whole.count - 1].pixels - whole.storage);
        assert_memory_equal(whole.storage, banded.storage, before_last + 4);
        free(whole.storage);
        free(banded.storage);
    }
    return 0;
}

static void test_bands_give_the_same_bytes(void **state)
{
    (void)state;
    assert_int_equal(snax_job_run_alone(&(snax_failure){0}, compare_bands, NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_srgb_follows_the_standard),
        cmocka_unit_test(test_colour_is_averaged_as_light_and_data_as_numbers),
        cmocka_unit_test(test_only_colour_is_weighted_by_alpha),
        cmocka_unit_test(test_transparent_areas_keep_their_colour),
        cmocka_unit_test(test_normals_keep_unit_length),
        cmocka_unit_test(test_an_odd_side_shares_its_middle_pixel),
        cmocka_unit_test(test_a_flat_picture_stays_flat_at_any_size),
        cmocka_unit_test(test_fit),
        cmocka_unit_test(test_bands_give_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
