/* table.h: text in aligned columns. */
#pragma once

#include "cli/text/terminal.h"

typedef struct {
    cli_style style;
    const char *text;
} cli_cell;

typedef struct {
    const cli_terminal *terminal;
    const char *layout; /* a letter per column: 'l' aligns it to the left, 'r' to the right */
    int indent;
    SNAX_ARRAY(cli_cell) cells;
} cli_table;

/* Fills the next cell, row by row. The text must be printable, and is not copied. */
void cli_table_add(cli_table *table, cli_style style, const char *text);
/* Fills a row with one title per column. */
void cli_table_add_titles(cli_table *table, const char *const *titles);
void cli_table_print(const cli_table *table);
