/* markup.h: text inside XML and HTML. */
#pragma once

#include <stdio.h>

/* Safe between tags and inside double quotes. The text must be printable UTF-8. */
void cli_write_escaped(FILE *file, const char *text);
