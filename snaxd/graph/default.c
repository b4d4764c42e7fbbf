/* The default graph, compiled in. The path is from the repository's root, where make runs. */
#include "graph/graph.h"

#include <string.h>

__asm__(".pushsection .rodata\n"
        ".globl snax_default_graph_text\n"
        ".hidden snax_default_graph_text\n"
        "snax_default_graph_text:\n"
        ".incbin \"graphs/default.xml\"\n"
        ".byte 0\n"
        ".popsection\n");

extern const char snax_default_graph_text[] __attribute__((visibility("hidden")));

snax_bytes snax_graph_default(void)
{
    return (snax_bytes){(const unsigned char *)snax_default_graph_text, strlen(snax_default_graph_text)};
}
