#include "graph_fixture.h"

static const char graph_xml[] = "<Graph><Target name='mobile'/>"
                                "  <File filename='*.png' builder='texture'>"
                                "    <Param name='max-size' value='2048'/>"
                                "    <Param name='kind' value='normal' filename='*_n.*'/>"
                                "    <Param name='max-size' value='512' target='mobile'/>"
                                "    <Param name='kind' value='data' filename='masks/**'/>"
                                "  </File>"
                                "  <File filename='*.mb' builder='model'>"
                                "    <File filename='*.png' builder='texture'/>"
                                "  </File>"
                                "</Graph>";
enum { TEXTURE_NODE, MODEL_NODE, EMBEDDED_TEXTURE_NODE };

/* The values, joined with commas. */
static const char *resolve(const snax_node *node, const char *target, const char *source,
                           const snax_param_rules *sidecar)
{
    snax_strings sources = {.items = &source, .count = 1};
    snax_strings values = snax_params_resolve(&arena, node, target, &sources, sidecar);
    const char *joined = NULL;
    SNAX_EACH (value, values)
        joined = joined ? snax_arena_format(&arena, "%s,%s", joined, *value) : *value;
    return joined;
}

static snax_param_rules load_sidecar(const snax_graph *graph, const char *source, const char *xml)
{
    snax_param_rules rules = {0};
    snax_error error;
    if (snax_sidecar_load(&rules, &arena, graph, source, "a.snax", bytes_of(xml), &error) < 0)
        fail_msg("%s", error.message);
    return rules;
}

static void the_last_rule_that_applies_wins(void **state)
{
    (void)state;
    const snax_node *node = load(graph_xml).all.items[TEXTURE_NODE];
    assert_string_equal(resolve(node, NULL, "wood.png", NULL), "color,2048,true");
    assert_string_equal(resolve(node, "mobile", "wood_N.png", NULL), "normal,512,true");
    assert_string_equal(resolve(node, "pc", "masks/wood_n.png", NULL), "data,2048,true");
}

static void a_filename_applies_to_a_group_if_any_member_matches(void **state)
{
    (void)state;
    const char *members[] = {"a.png", "b_n.png"};
    snax_strings sources = {.items = members, .count = SNAX_COUNT(members)};
    snax_strings values = snax_params_resolve(&arena, load(graph_xml).all.items[TEXTURE_NODE], NULL, &sources, NULL);
    assert_string_equal(values.items[0], "normal");
}

static void a_sidecar_beats_the_graph(void **state)
{
    (void)state;
    snax_graph graph = load(graph_xml);
    snax_param_rules rules = load_sidecar(&graph, "wood.png",
                                          "\xEF\xBB\xBF\r\n<?xml version='1.0'?><Params><!-- by hand -->\r\n"
                                          "<Param name='max-size' value='64'/>"
                                          "<Param name='mips' value='no' target='mobile'/>"
                                          "<Param name='scale' value='2' filename='*.mb'/></Params>");
    assert_int_equal(rules.count, 2);
    assert_string_equal(resolve(graph.all.items[TEXTURE_NODE], NULL, "wood.png", &rules), "color,64,true");
    assert_string_equal(resolve(graph.all.items[TEXTURE_NODE], "mobile", "wood.png", &rules), "color,64,false");
}

static void a_sidecar_reaches_each_builder_that_takes_its_value(void **state)
{
    (void)state;
    snax_graph graph = load(graph_xml);
    snax_param_rules rules = load_sidecar(
        &graph, "a.mb", "<Params><Param name='kind' value='skinned'/><Param name='kind' value='data'/></Params>");
    assert_string_equal(resolve(graph.all.items[MODEL_NODE], NULL, "a.mb", &rules), "1,skinned,");
    assert_string_equal(resolve(graph.all.items[EMBEDDED_TEXTURE_NODE], NULL, "a.mb", &rules), "data,4096,true");
}

static void values_have_one_spelling(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"texture", "kind", " NORMAL ", "normal,4096,true"},
        {"texture", "max-size", "+0512", "color,512,true"},
        {"texture", "mips", "Off", "color,4096,false"},
        {"model", "scale", ".50", "0.5,static,"},
        {"model", "scale", "1e2", "100,static,"},
        {"model", "scale", "-0", "0,static,"},
        {"model", "scale", "0.30000000000000004", "0.30000000000000004,static,"},
        {"model", "label", " As Is ", "1,static, As Is "},
    };
    for (size_t i = 0; i < SNAX_COUNT(cases); i++) {
        snax_graph graph =
            load(snax_arena_format(&arena, "<File filename='*' builder='%s'><Param name='%s' value='%s'/></File>",
                                   cases[i][0], cases[i][1], cases[i][2]));
        assert_string_equal(resolve(graph.nodes.items[0], NULL, "a", NULL), cases[i][3]);
    }
}

static void assert_sidecar_refused(const char *source, const char *xml, int line, const char *message)
{
    snax_graph graph = load(graph_xml);
    snax_param_rules rules = {0};
    snax_error error = {0};
    assert_int_equal(snax_sidecar_load(&rules, &arena, &graph, source, "a.snax", bytes_of(xml), &error), -1);
    assert_error(&error, "sidecar", "a.snax", line, message);
    assert_int_equal(rules.count, 0);
}

static void bad_sidecars_name_line_and_fix(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"a.png", "name='mip' value='1'", "the builder \"texture\" has no parameter \"mip\"; did you mean \"mips\"?"},
        {"a.png", "name='scale' value='2'", "use one of: kind, max-size, mips"},
        {"a.mb", "name='colour' value='2'", "\"model\" or \"texture\" has no parameter \"colour\""},
        {"a.png", "name='max-size' value='0'", "max-size cannot be \"0\"; use a whole number from 1 to 16384"},
        {"a.png", "name='max-size' value='1.024'", "use a whole number"},
        {"a.png", "name='max-size' value='0x10'", "use a whole number"},
        {"a.png", "name='mips' value='maybe'", "use one of: true, false"},
        {"a.mb", "name='scale' value='0,5'", "use a number, with a dot for decimals"},
        {"a.mb", "name='scale' value='nan'", "use a number"},
        {"a.mb", "name='scale' value='1e999'", "use a number"},
        {"a.png", "name='mips' value='1' target='mobil'", "did you mean \"mobile\"?"},
        {"a.png", "name='mips' valeu='1'", "did you mean \"value\"?"},
        {"a.png", "name='mips'", "<Param> has no value"},
    };
    for (size_t i = 0; i < SNAX_COUNT(cases); i++) {
        const char *xml =
            snax_arena_format(&arena, "<Params><Param name='mips' value='1'/>\n<Param %s/></Params>", cases[i][1]);
        assert_sidecar_refused(cases[i][0], xml, 2, cases[i][2]);
    }
    assert_sidecar_refused("a.png", "<Param name='mips' value='1'/>", 1, "did you mean \"Params\"?");
    assert_sidecar_refused("a.txt", "<Params><Param name='a' value='1'/></Params>", 1,
                           "no node of snax.xml takes a.txt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_rule_that_applies_wins),
        cmocka_unit_test(a_filename_applies_to_a_group_if_any_member_matches),
        cmocka_unit_test(a_sidecar_beats_the_graph),
        cmocka_unit_test(a_sidecar_reaches_each_builder_that_takes_its_value),
        cmocka_unit_test(values_have_one_spelling),
        cmocka_unit_test(bad_sidecars_name_line_and_fix),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    snax_arena_free(&arena);
    return failures;
}
