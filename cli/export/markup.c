#include "cli/export/markup.h"

#include "lib/text.h"

#include <string.h>

/* Printable text is valid XML but for the markup, U+FFFE and U+FFFF. */
void cli_write_escaped(FILE *file, const char *text)
{
    static const char markup[] = "&<>\"";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    for (const char *c = text; *c; c++) {
        size_t plain = strcspn(c, "&<>\"\xEF");
        fwrite(c, 1, plain, file);
        c += plain;
        if (!*c)
            break;
        const char *special = strchr(markup, *c);
        if (special) {
            fputs(entities[special - markup], file);
        } else if (snax_text_starts_with(c, "\xEF\xBF\xBE") || snax_text_starts_with(c, "\xEF\xBF\xBF")) {
            fprintf(file, "\\xEF\\xBF\\x%02X", (unsigned char)c[2]);
            c += 2;
        } else {
            fputc(*c, file);
        }
    }
}
