#include "maya/collada/collada.h"

#include "model/read/common/numbers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(snax_maya_xml *x, int result)
{
    x->has_failed |= result < 0;
}

void snax_maya_open(snax_maya_xml *x, const char *format, ...)
{
    char text[256], *rest = text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *value; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        check(x, value ? xmlTextWriterWriteAttribute(x->writer, BAD_CAST name, BAD_CAST value)
                       : xmlTextWriterStartElement(x->writer, BAD_CAST name));
    }
}

void snax_maya_close(snax_maya_xml *x, int levels)
{
    while (levels-- > 0)
        check(x, xmlTextWriterEndElement(x->writer));
}

void snax_maya_put_name(snax_maya_xml *x, const char *attribute, const char *name)
{
    char *copy = strdup(*name ? name : "_");
    for (char *at = copy; at && *at; at++) {
        bool is_letter = (unsigned char)*at >= 0x80 || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z');
        if (!is_letter && (at == copy || !strchr("0123456789-.", *at)))
            *at = '_';
    }
    check(x, copy ? xmlTextWriterWriteAttribute(x->writer, BAD_CAST attribute, BAD_CAST copy) : -1);
    free(copy);
}

void snax_maya_open_named(snax_maya_xml *x, const char *tag, size_t id, const char *name)
{
    snax_maya_open(x, "%s id=%s-%zu", tag, tag, id);
    snax_maya_put_name(x, "name", name);
}

/* XML has no way to write most control characters. */
void snax_maya_put_text(snax_maya_xml *x, const char *text)
{
    char *copy = strdup(text);
    for (char *at = copy; at && *at; at++)
        if ((unsigned char)*at < ' ' && !strchr("\t\r\n", *at))
            *at = ' ';
    check(x, copy ? xmlTextWriterWriteString(x->writer, BAD_CAST copy) : -1);
    free(copy);
}

void snax_maya_text_element(snax_maya_xml *x, const char *tag, const char *format, ...)
{
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    check(x, xmlTextWriterWriteElement(x->writer, BAD_CAST tag, BAD_CAST text));
}

void snax_maya_number_element(snax_maya_xml *x, const char *tag, double number)
{
    snax_maya_text_element(x, tag, "%.9g", number + 0);
}

void snax_maya_end_list(snax_maya_list *list)
{
    check(list->x, xmlTextWriterWriteRawLen(list->x->writer, BAD_CAST list->text, (int)list->len));
    list->len = 0;
}

static char *next_place(snax_maya_list *list)
{
    if (list->len + SNAX_NUMBER_ROOM >= sizeof list->text)
        snax_maya_end_list(list);
    if (list->has_begun)
        list->text[list->len++] = ' ';
    list->has_begun = true;
    return list->text + list->len;
}

void snax_maya_list_number(snax_maya_list *list, double number)
{
    char *place = next_place(list);
    list->len += (size_t)(snax_print_double(place, number + 0, 9) - place);
}

/* By hand, since most of a large file is indices and printf would take most of the time. */
void snax_maya_list_index(snax_maya_list *list, size_t index)
{
    char digits[SNAX_NUMBER_ROOM], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + index % 10);
    while ((index /= 10) > 0);
    size_t len = (size_t)(digits + sizeof digits - first);
    memcpy(next_place(list), first, len);
    list->len += len;
}

void snax_maya_put_numbers(snax_maya_xml *x, const double *numbers, size_t count)
{
    snax_maya_list list = {.x = x};
    for (size_t i = 0; i < count; i++)
        snax_maya_list_number(&list, numbers[i]);
    snax_maya_end_list(&list);
}

void snax_maya_list_word(snax_maya_list *list, const char *word)
{
    size_t len = strnlen(word, SNAX_NUMBER_ROOM - 1);
    memcpy(next_place(list), word, len);
    list->len += len;
}

void snax_maya_list_matrix(snax_maya_list *list, const snax_affine *matrix)
{
    for (int i = 0; i < 16; i++)
        snax_maya_list_number(list, i < 12 ? matrix->m[i / 4][i % 4] : i == 15);
}

void snax_maya_put_matrix(snax_maya_xml *x, const snax_affine *matrix)
{
    snax_maya_list list = {.x = x};
    snax_maya_list_matrix(&list, matrix);
    snax_maya_end_list(&list);
}

snax_maya_list snax_maya_begin_source(snax_maya_xml *x, const snax_maya_source *source)
{
    snax_maya_open(x, "source id=%s-%zu %s_array id=%s-%zu-array count=%zu", source->kind, source->id, source->type,
                   source->kind, source->id, source->count * source->width);
    return (snax_maya_list){.x = x};
}

void snax_maya_end_source(snax_maya_list *list, const snax_maya_source *source)
{
    bool is_vector = source->width > 1 && source->width < 16;
    const char *type = source->width == 16 ? "float4x4" : strcmp(source->type, "Name") == 0 ? "name" : source->type;
    snax_maya_end_list(list);
    snax_maya_close(list->x, 1);
    snax_maya_open(list->x, "technique_common accessor source=#%s-%zu-array count=%zu stride=%zu", source->kind,
                   source->id, source->count, source->width);
    for (size_t i = 0; i < (is_vector ? source->width : 1); i++) {
        snax_maya_open(list->x, "param name=%.*s type=%s", is_vector ? 1 : SNAX_NUMBER_ROOM, source->fields + i, type);
        snax_maya_close(list->x, 1);
    }
    snax_maya_close(list->x, 3);
}

void snax_maya_write_input(snax_maya_xml *x, const char *semantic, const snax_maya_source *source, int offset)
{
    snax_maya_open(x, "input semantic=%s source=#%s-%zu", semantic, source->kind, source->id);
    if (offset >= 0)
        snax_maya_open(x, "offset=%d", offset);
    snax_maya_close(x, 1);
}
