/* An asset's own parameters, from the <Params> file beside it. */
#include "graph/params.h"

#include "graph/element.h"
#include "graph/rule.h"

static void add_builders_from(snax_rule_builders *builders, snax_arena *arena, const snax_node *node)
{
    bool known = false;
    SNAX_EACH (builder, *builders)
        known = known || *builder == node->builder;
    if (!known)
        SNAX_PUSH(arena, *builders, node->builder);
    SNAX_EACH (child, node->children)
        add_builders_from(builders, arena, *child);
}

int snax_sidecar_load(snax_param_rules *out, snax_arena *arena, const snax_graph *graph, const char *source,
                      const char *file, snax_bytes xml, snax_error *error)
{
    snax_document document = {arena, file, "sidecar", error};
    const snax_element *root = NULL;
    if (snax_xml_read(&root, &document, xml) < 0 || snax_element_check_root(&document, root, "Params") < 0 ||
        snax_element_check(&document, root, (snax_element_shape){.children = "Param"}) < 0)
        return -1;

    snax_rule_builders builders = {0};
    SNAX_EACH (node, graph->nodes)
        if (snax_node_takes(*node, source))
            add_builders_from(&builders, arena, *node);

    snax_param_rules rules = {0};
    SNAX_EACH (child, root->children) {
        snax_param_rule rule;
        if (snax_rule_read(&rule, &document, *child, graph) < 0)
            return -1;
        if (rule.filename && !snax_glob_matches(rule.filename, source, false))
            continue;
        if (builders.count == 0)
            return snax_document_fail(&document, rule.line,
                                      "no node of %s takes %s, so it has no parameters; add a node or delete this file",
                                      graph->file, source);
        if (snax_rule_check(&document, &rule, &builders) < 0)
            return -1;
        SNAX_PUSH(arena, rules, rule);
    }
    SNAX_EACH (rule, rules)
        SNAX_PUSH(arena, *out, *rule);
    return 0;
}
