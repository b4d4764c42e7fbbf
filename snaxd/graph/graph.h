/* graph.h: a graph file as a checked tree of nodes. It is read-only once loaded, and lives in the caller's arena.
 * Errors have the code "graph" and begin with "file:line: ". */
#pragma once

#include "graph/document.h"
#include "graph/glob.h"
#include "lib/catalog.h"
#include "lib/layout.h"
#include "lib/script.h"

typedef enum { SNAX_GROUP_FILE, SNAX_GROUP_FOLDER, SNAX_GROUP_ALL } snax_group;

/* A Param element, of a node or of a sidecar. */
typedef struct {
    const char *name;
    const char *value;
    const snax_glob *filename; /* NULL: for every source */
    const char *target;        /* NULL: for every target */
    int line;
} snax_param_rule;

typedef SNAX_ARRAY(snax_param_rule) snax_param_rules;
typedef struct snax_graph_file snax_graph_file;

/* An Include element. */
typedef struct {
    const snax_graph_file *from, *file;
    int line;
    const snax_glob *exclude; /* or NULL */
    snax_param_rules params;
} snax_include;

typedef SNAX_ARRAY(const snax_include *) snax_includes;

/* The main graph, or one that is included. */
struct snax_graph_file {
    const char *name; /* in messages */
    const char *path; /* relative to the project, or absolute if it lies outside; NULL for a ready graph */
    size_t index;     /* in graph->files */
    snax_bytes xml;
    const snax_glob *exclude; /* of its Graph, or NULL */
    snax_includes includes;   /* all that lead to it, however indirectly; an outer one after an inner one */
};

typedef enum { SNAX_ROLE_GRAPH, SNAX_ROLE_INCLUDED, SNAX_ROLE_SCRIPT, SNAX_ROLE_TOOL } snax_file_role;

/* A source that is part of the build and not of the game, so that no `otherwise` node takes it. */
typedef struct {
    const char *path;
    snax_file_role role;
} snax_build_file;

typedef SNAX_ARRAY(snax_build_file) snax_build_files;
typedef struct snax_node snax_node;
typedef SNAX_ARRAY(const snax_node *) snax_nodes;

struct snax_node {
    /* Unique in the graph, never "", and kept through edits elsewhere in it: made of the filename, builder and group
     * of the node and its ancestors, with a number to tell twins apart. */
    const char *id;
    const snax_graph_file *file;
    int line;
    const snax_node *parent; /* or NULL */
    const char *target;      /* its own or an ancestor's; NULL for every target */
    bool otherwise;
    const snax_build_files *build_files; /* the graph's, if it takes sources; else NULL */
    const snax_builder_info *builder;
    const snax_glob *filename;
    const snax_glob *exclude; /* or NULL */
    snax_group group;
    bool takes_published; /* an Output node */
    int rank; /* of the nodes that start units, among it and its ancestors: a job waits for all of lower rank */
    const snax_nodes *siblings; /* the active ones, and so itself if it is */
    bool keep;
    const char *output;  /* the checked template, with {target} filled in */
    const char *version; /* "" if not given */
    double timeout;      /* seconds; 0 for no limit */
    int max_jobs;        /* 0 for no limit */
    snax_param_rules params;
    SNAX_ARRAY(snax_setting) settings; /* those for this target, likewise */
    snax_nodes children;               /* the active ones */
};

typedef struct {
    const char *name;
    const char *out; /* clean and relative to the project; NULL if not given */
} snax_target;

typedef struct {
    const char *code;
    const snax_glob *filename; /* NULL: for every warning with that code */
    bool is_declared;          /* in the catalog; otherwise it may be a plug-in's */
    const char *file;
    int line;
} snax_silence;

typedef enum {
    SNAX_BUDGET_EACH,
    SNAX_BUDGET_REACH, /* each, with all that it refers to */
    SNAX_BUDGET_TOTAL,
} snax_budget_kind;

typedef struct {
    snax_budget_kind kind;
    long long limit;           /* bytes */
    const snax_glob *filename; /* of published paths */
    const snax_glob *exclude;  /* or NULL */
    const char *target;        /* NULL: for every target */
    const char *file;
    int line;
} snax_size_budget;

typedef struct {
    const snax_document *document;
    int line;
    snax_strings paths; /* from the project's root, where it may lie; the first that exists is meant */
    const char *python; /* or NULL */
    double timeout;     /* seconds for loading it; 0 for no limit */
} snax_script_element;

/* What loading a Script showed. */
typedef struct {
    snax_script_ref ref;
    snax_script_builders builders;
    snax_strings imports; /* the labels of the reads that SNAX_READ_IMPORTS stands for */
    snax_hash imports_digest;
    snax_reads own_reads; /* the others */
} snax_script;

typedef struct {
    const char *file;         /* its name in messages */
    const char *source;       /* clean and relative to the project; "" for the root */
    const char *out;          /* likewise; NULL if not given */
    const snax_glob *exclude; /* or NULL */
    const snax_glob *roots;   /* or NULL */
    const char *target;       /* the one it was loaded for, or NULL; nodes for any other are not active */
    SNAX_ARRAY(const snax_graph_file *) files; /* the main one first */
    snax_includes includes;
    snax_build_files *build_files;
    bool has_otherwise;
    SNAX_ARRAY(snax_target) targets;
    SNAX_ARRAY(snax_silence) silences;
    SNAX_ARRAY(snax_size_budget) budgets;
    SNAX_ARRAY(snax_script) scripts;
    snax_nodes nodes;   /* those that take sources */
    snax_nodes outputs; /* those that take published files */
    snax_nodes all;     /* every active node, parents first */
    snax_nodes written; /* the same, with those that are not active */
} snax_graph;

/* Where a graph comes from, and what it is loaded for. */
typedef struct {
    /* Relative to the project, which included files then cannot leave; or absolute. NULL for the default graph. */
    const char *path;
    snax_bytes xml;     /* must outlive the graph */
    const char *root;   /* the project's; needed if path is absolute */
    const char *target; /* or NULL; one that the graph does not declare counts as none */
    /* Reads an included file into the arena. Its path is clean, and absolute if the graph's is. */
    int (*read)(snax_bytes *out, snax_arena *arena, void *context, const char *path, snax_error *error);
    void *context;
    /* Sets the error of the element's document. NULL where there are no workers. */
    int (*load_script)(snax_script *out, void *context, const snax_script_element *element);
    void *script_context;
} snax_graph_origin;

/* Starts the id of an Output node, and so of all below it. Manifests hold these ids. */
#define SNAX_OUTPUT_NODE_PREFIX "<Output>"

enum { SNAX_DEFAULT_TIMEOUT = 600, SNAX_MAX_GRAPH_BYTES = 4 << 20, SNAX_MAX_GRAPH_DEPTH = 32 };
enum { SNAX_MAX_INCLUDES = 256 };
enum { SNAX_OUTPUT_RANK = SNAX_MAX_GRAPH_DEPTH + 1 }; /* of an Output node: above any File node's */

/* After a failure, out->files still has the files that were tried. */
int snax_graph_load(snax_graph *out, snax_arena *arena, const snax_graph_origin *origin, const snax_catalog *catalog,
                    snax_error *error);
/* Reads no further than the targets, so it loads no script and needs no builders. */
int snax_graph_load_targets(snax_graph *out, snax_arena *arena, const snax_graph_origin *origin, snax_error *error);
/* For --target: the error lists or suggests the graph's targets, and has the code "usage" and no line. */
int snax_graph_find_target(const snax_target **out, const snax_graph *graph, const char *name, snax_error *error);
/* NULL if there is none. */
const snax_node *snax_graph_find_node(const snax_graph *graph, const char *id);
const snax_script *snax_graph_find_script(const snax_graph *graph, const char *path);
/* Whether any of the graph's nodes takes this source. */
bool snax_graph_takes(const snax_graph *graph, const char *path);
/* Whether all its jobs, if it has any, are of cheap builders whose files go no further. */
bool snax_graph_is_cheap_for(const snax_graph *graph, const char *source);

/* While loading, once graph->source is read: keeps a file from `otherwise` nodes. path is clean, and relative to the
 * project or, with in_project false, to the source folder. */
void snax_graph_add_build_file(snax_graph *graph, snax_arena *arena, const char *path, bool in_project,
                               snax_file_role role);
/* NULL if this source is none. */
const snax_build_file *snax_graph_find_build_file(const snax_graph *graph, const char *path);
/* Whether it is .gitignore or the like, or in such a folder. */
bool snax_path_is_gits(const char *path);

/* Whether its filename matches, and the path is not excluded, by it or by each way that it is included. */
bool snax_node_matches(const snax_node *node, const char *path);
/* Whether a node that is `otherwise` leaves to the sibling the files that both match. */
bool snax_node_yields_to(const snax_node *node, const snax_node *sibling);
/* Whether the file at path goes to this active node: it matches, and `otherwise` does not hold it back. */
bool snax_node_takes(const snax_node *node, const char *path);
bool snax_nodes_take(const snax_nodes *nodes, const char *path);
/* Fills the node's output template for a clean emitted path. The result is clean, or NULL if it is empty or would
 * leave the output folder. source is the original source of the job's first input. */
char *snax_node_place(snax_arena *arena, const snax_node *node, const char *dir, const char *source,
                      const char *emitted);
