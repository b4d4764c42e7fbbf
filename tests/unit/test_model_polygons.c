/* What the readers of models share: polygons to a mesh, smoothing, and numbers. */
#include "model/read/common/numbers.h"
#include "model/read/common/polygons.h"
#include "model/write/glb/writer.h"
#include "model_fixture.h"

#include <stdio.h>
#include <string.h>

/* Three faces of a box, which meet at point 0 and face +z, +x and +y. */
static const float POINTS[][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 1, 1}, {0, 0, 1}, {1, 0, 1}};
static const uint32_t CORNERS[] = {0, 1, 2, 3, 0, 3, 4, 5, 0, 5, 6, 1}, QUADS[] = {4, 4, 4};
static const snax_polygons BOX = {
    "box", {POINTS[0], 7, 3, 3, CORNERS, 1}, .corner_count = 12, .polygon_count = 3, .sizes = QUADS};

static snax_read_mesh made(snax_job *job, snax_polygons polygons)
{
    snax_model_file file = {.job = job, .losses = snax_model_losses_new(job)};
    snax_read_mesh out;
    assert_int_equal(snax_model_make_mesh(&out, &file, &polygons), 0);
    return out;
}

static void assert_normal(const snax_read_mesh *mesh, size_t corner, snax_vec3 direction)
{
    snax_vec3 found = snax_vec3_load(snax_model_corner(&mesh->mesh, corner) + SNAX_VERTEX_NORMAL);
    snax_vec3 error = snax_vec3_subtract(found, snax_vec3_unit(direction));
    assert_true(snax_vec3_dot(error, error) < 1e-12);
}

static void test_parts_go_by_material_and_vertices_by_value(void **state)
{
    const float uvs[][2] = {{0.25F, 0.25F}, {0.25F, 0.25F}, {1, 1}};
    snax_polygons in = BOX;
    in.materials = (uint32_t[]){9, 4, 9};
    in.uv_sets = 1;
    in.uvs[0] = (snax_layer){uvs[0], 3, 2, 2, (uint32_t[]){0, 0, 0, 0, 1, 1, 1, 1, 2, 1, 1, SNAX_LAYER_NONE}, 1};
    snax_read_mesh out = made(*state, in);
    assert_int_equal(out.mesh.part_count, 2);
    assert_memory_equal(out.materials, ((uint32_t[]){4, 9}), 2 * sizeof(uint32_t));
    assert_memory_equal(out.mesh.parts, ((snax_model_part[]){{0, 4}, {4, 8}}), 2 * sizeof(snax_model_part));
    assert_int_equal(out.mesh.vertex_count, 9);
    for (size_t corner = 0; corner < 12; corner++) {
        uint32_t point = CORNERS[corner < 8 ? corner ^ 4 : corner];
        assert_int_equal(out.points[out.mesh.indices[corner]], point);
        assert_memory_equal(snax_model_corner(&out.mesh, corner), POINTS[point], sizeof *POINTS);
        assert_normal(&out, corner, (snax_vec3){0});
    }
    assert_true(snax_model_corner(&out.mesh, 0)[SNAX_VERTEX_UV + 1] == 0.75F);
}

static void test_numbered_groups_join_only_their_equals(void **state)
{
    snax_polygons in = BOX;
    in.smoothing = (uint32_t[]){3, 3, 1};
    snax_read_mesh out = made(*state, in);
    assert_normal(&out, 0, (snax_vec3){1, 0, 1});
    assert_normal(&out, 1, (snax_vec3){0, 0, 1});
    assert_normal(&out, 8, (snax_vec3){0, 1, 0});
    assert_int_equal(out.mesh.vertex_count, 10);
    in.smoothing = (uint32_t[]){0, 0, 0};
    assert_int_equal(made(*state, in).mesh.vertex_count, 12);
}

static void test_masks_join_through_any_bit(void **state)
{
    snax_polygons in = BOX;
    in.smoothing = (uint32_t[]){1, 0x80000001, 0x80000000};
    in.smoothing_is_mask = true;
    snax_read_mesh out = made(*state, in);
    assert_normal(&out, 0, (snax_vec3){1, 1, 1});
    assert_normal(&out, 1, (snax_vec3){0, 0, 1});
    assert_normal(&out, 7, (snax_vec3){1, 1, 0});
}

static void test_hard_edges_part_fans(void **state)
{
    snax_polygons in = BOX;
    in.hard_edges = (bool[12]){[0] = true, [11] = true, [7] = true, [8] = true};
    snax_read_mesh out = made(*state, in);
    assert_normal(&out, 0, (snax_vec3){1, 0, 1});
    assert_normal(&out, 3, (snax_vec3){1, 0, 1});
    assert_normal(&out, 7, (snax_vec3){1, 0, 0});
    assert_normal(&out, 8, (snax_vec3){0, 1, 0});
}

static void test_how_a_face_is_split_does_not_tilt_a_normal(void **state)
{
    snax_polygons in = BOX;
    in.points.indices = (uint32_t[]){0, 1, 2, 0, 2, 3, 0, 3, 4, 5};
    in.sizes = (uint32_t[]){3, 3, 4};
    in.corner_count = 10;
    in.smoothing = (uint32_t[]){1, 1, 1};
    snax_read_mesh out = made(*state, in);
    assert_normal(&out, 0, (snax_vec3){1, 0, 1});
}

static void test_given_normals_stay_and_twins_are_left_for_later(void **state)
{
    const uint32_t no = SNAX_LAYER_NONE;
    snax_polygons in = BOX;
    in.points.indices = (uint32_t[]){0, 1, 2, 3, 3, 2, 1, 0, 0, 5, 6, 1};
    in.normals = (snax_layer){POINTS[1], 1, 3, 3, (uint32_t[]){no, no, no, no, no, no, no, no, 0, 0, 0, no}, 1};
    in.smoothing = (uint32_t[]){1, 1, 2};
    snax_read_mesh out = made(*state, in);
    assert_normal(&out, 0, (snax_vec3){0});
    assert_normal(&out, 8, (snax_vec3){1, 0, 0});
    assert_normal(&out, 11, (snax_vec3){0, 1, 0});
}

static void assert_parsed_as_by_libc(const char *text)
{
    char *end;
    const double exact = strtod(text, &end);
    const float nearest = strtof(text, NULL);
    double wide;
    float narrow;
    assert_ptr_equal(snax_parse_double(&wide, text, text + strlen(text)), end);
    assert_ptr_equal(snax_parse_float(&narrow, text, text + strlen(text)), end);
    assert_memory_equal(&wide, &exact, sizeof wide);
    assert_memory_equal(&narrow, &nearest, sizeof narrow);
}

static void test_numbers_are_the_nearest(void **state)
{
    (void)state;
    const char *const odd[] = {"-0",   "1.",       ".5",       "+2",    "1e",
                               "1E-3", "16777217", "16777219", "1.5,2", "9007199254740993"};
    for (size_t i = 0; i < sizeof odd / sizeof *odd; i++)
        assert_parsed_as_by_libc(odd[i]);
    for (int i = 0; i < 200000; i++) { /* at and around the middle between two floats */
        char text[40];
        float low = (float)(i - 100000) / 9973;
        snprintf(text, sizeof text, "%.*f", i % 18, ((double)low + nextafterf(low, 100)) / 2);
        assert_parsed_as_by_libc(text);
    }
}

static void test_a_glb_has_the_json_that_jansson_writes(void **state)
{
    (void)state;
    json_t *root =
        json_loads("{\"a\\n\u00e4\": [\"x\\u0000\\\"/\", true, false, null, {}, [], -9223372036854775808, 0]}",
                   JSON_ALLOW_NUL, NULL);
    json_t *reals = json_array();
    json_object_set_new(root, "reals", reals);
    for (int i = -3000; i < 3000; i++)
        json_array_append_new(reals, json_real(i * pow(i % 3 ? 1.27 : 10, i % 3 ? i / 7.0 : i % 30)));
    for (unsigned digits = 15; digits <= 17; digits += 2) {
        snax_buffer ours = snax_glb_text(root, digits);
        char *theirs = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(digits));
        assert_string_equal(ours.data, theirs);
        snax_buffer_free(&ours);
        free(theirs);
    }
    json_decref(root);
}

static void test_digits_are_read_to_their_end(void **state)
{
    (void)state;
    for (int count = 0; count <= 18; count++)
        for (int next = 1; next < 256; next += next == '/' ? 11 : 1) {
            char text[40];
            uint64_t number;
            int length =
                snprintf(text, sizeof text, "%.*s%c%s", count, "908172635445362718", next, next % 2 ? "12345678" : "");
            assert_ptr_equal(snax_parse_digits(&number, text, text + length), text + count);
            assert_int_equal(number, count > 0 ? strtoull(text, NULL, 10) : 0);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers_are_the_nearest),
        cmocka_unit_test(test_a_glb_has_the_json_that_jansson_writes),
        cmocka_unit_test(test_digits_are_read_to_their_end),
        cmocka_unit_test(test_parts_go_by_material_and_vertices_by_value),
        cmocka_unit_test(test_numbered_groups_join_only_their_equals),
        cmocka_unit_test(test_masks_join_through_any_bit),
        cmocka_unit_test(test_hard_edges_part_fans),
        cmocka_unit_test(test_how_a_face_is_split_does_not_tilt_a_normal),
        cmocka_unit_test(test_given_normals_stay_and_twins_are_left_for_later),
    };
    return cmocka_run_group_tests(tests, make_job, free_job);
}
