/* arguments.h: a command's Arg elements, with their placeholders filled in. The graph has checked them. */
#pragma once

#include <snax/builder.h>

typedef struct {
    const char **argv; /* ends with NULL; the first is the program as the graph names it */
    bool has_out, has_depfile;
} snax_arguments;

int snax_arguments_expand(snax_arguments *out, snax_job *job);
