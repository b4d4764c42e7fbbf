/* The JSON chunk's text, as json_dumps would give it. That spends most of its time in printf, and in looking for
 * cycles, which a level of thousands of objects notices. */
#include "model/write/glb/writer.h"

#include "lib/json.h"
#include "model/read/common/numbers.h"

#include <string.h>

static void add_integer(snax_buffer *text, json_int_t number)
{
    char digits[SNAX_NUMBER_ROOM], *first = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--first = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (number < 0)
        *--first = '-';
    snax_buffer_add(text, first, (size_t)(digits + sizeof digits - first));
}

/* It has a point or an exponent, and that has no plus or leading zero. */
static void add_real(snax_buffer *text, double number, int digits)
{
    char printed[SNAX_NUMBER_ROOM];
    *snax_print_double(printed, number, digits) = '\0';
    const char *exponent = strchr(printed, 'e');
    const char *sign_end = exponent ? exponent + 1 + (exponent[1] == '-') : printed + strlen(printed);
    snax_buffer_add(text, printed, (size_t)(sign_end - printed));
    snax_buffer_add_text(text, exponent ? sign_end + strspn(sign_end, "+0") : strchr(printed, '.') ? "" : ".0");
}

static void add_value(snax_buffer *text, json_t *value, int digits)
{
    const char *key, *comma = "";
    size_t index;
    json_t *member;
    if (json_is_integer(value)) {
        add_integer(text, json_integer_value(value));
    } else if (json_is_real(value)) {
        add_real(text, json_real_value(value), digits);
    } else if (json_is_array(value)) {
        snax_buffer_add_text(text, "[");
        json_array_foreach (value, index, member) {
            snax_buffer_add(text, ",", index > 0);
            add_value(text, member, digits);
        }
        snax_buffer_add_text(text, "]");
    } else if (json_is_object(value)) {
        snax_buffer_add_text(text, "{");
        json_object_foreach (value, key, member) {
            snax_buffer_add_text(text, comma);
            snax_json_add_text(text, key);
            snax_buffer_add_text(text, ":");
            add_value(text, member, digits);
            comma = ",";
        }
        snax_buffer_add_text(text, "}");
    } else if (json_is_string(value)) {
        snax_json_add_string(text, json_string_value(value), json_string_length(value));
    } else {
        snax_buffer_add_text(text, json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false");
    }
}

snax_buffer snax_glb_text(json_t *root, unsigned digits)
{
    enum { ALL_DIGITS = 17 };
    snax_buffer text = {0};
    add_value(&text, root, digits ? (int)digits : ALL_DIGITS);
    return text;
}
