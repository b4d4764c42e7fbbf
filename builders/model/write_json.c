#include "model/write.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

json_t *snax_model_json_float(float value)
{
    if (value == 0)
        return json_real(0); /* never -0 */
    /* Printing and reading follow the same locale, so the result does not depend on it. */
    char text[32];
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, (double)value);
        if ((float)strtod(text, NULL) == value)
            break;
    }
    return json_real(strtod(text, NULL));
}

json_t *snax_model_json_floats(const float *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = snax_model_json_append(array, snax_model_json_float(values[i]));
    return array;
}

json_t *snax_model_json_bounds(const snax_bounds *bounds)
{
    return json_pack("{so so}", "min", snax_model_json_floats(bounds->min, 3), "max",
                     snax_model_json_floats(bounds->max, 3));
}

json_t *snax_model_json_append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *snax_model_json_set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static bool holds_objects(json_t *value)
{
    return json_is_object(json_is_array(value) ? json_array_get(value, 0)
                                               : json_object_iter_value(json_object_iter(value)));
}

/* One line for each node, mesh or texture, so that a diff shows what changed. Keys are ours and need no escapes. */
static int print(FILE *out, json_t *value, int depth)
{
    if (depth > 1 || (depth == 1 && !holds_objects(value)))
        return json_dumpf(value, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(FLT_DECIMAL_DIG));

    bool is_array = json_is_array(value);
    size_t count = is_array ? json_array_size(value) : json_object_size(value);
    void *member = json_object_iter(value);
    fputc(is_array ? '[' : '{', out);
    for (size_t i = 0; i < count; i++, member = json_object_iter_next(value, member)) {
        fprintf(out, "%s\n%*s", i > 0 ? "," : "", 2 * (depth + 1), "");
        if (!is_array)
            fprintf(out, "\"%s\": ", json_object_iter_key(member));
        if (print(out, is_array ? json_array_get(value, i) : json_object_iter_value(member), depth + 1) < 0)
            return -1;
    }
    fprintf(out, "\n%*s%c", 2 * depth, "", is_array ? ']' : '}');
    return 0;
}

int snax_model_emit_json(snax_job *job, const char *name, json_t *document)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = document ? open_memstream(&text, &length) : NULL;
    bool printed = out && print(out, document, 0) == 0 && fputc('\n', out) != EOF && !ferror(out);
    if (out && fclose(out) != 0)
        printed = false;
    int rc = printed ? snax_job_emit(job, name, (snax_bytes){(const unsigned char *)text, length})
                     : snax_model_fail_memory(job);
    free(text);
    json_decref(document);
    return rc;
}
