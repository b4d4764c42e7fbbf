#include "server/http/exchange.h"

#include "lib/fold.h"
#include "lib/number.h"
#include "lib/protocol.h"
#include "lib/text.h"
#include "server/http/url.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_PAGE = 100, MAX_PAGE = 1000 };

static enum MHD_Result keep_value(void *context, enum MHD_ValueKind kind, const char *name, size_t name_size,
                                  const char *value, size_t size)
{
    (void)name_size;
    snax_exchange *self = context;
    /* Cut short at a NUL, a value would pass for another. */
    char *copy = value && strlen(value) < size ? snax_text_repair(&self->arena, value, size)
                                               : snax_arena_strdup(&self->arena, value ? value : "");
    if (kind == MHD_HEADER_KIND) {
        snax_map_put(&self->headers, snax_fold(&self->arena, name), copy);
    } else {
        snax_map_put(&self->parameters, name, copy);
        SNAX_PUSH(&self->arena, self->query, (snax_query_pair){snax_arena_strdup(&self->arena, name), copy});
    }
    return MHD_YES;
}

snax_exchange *snax_exchange_new(snax_http *http, struct MHD_Connection *connection, const char *method,
                                 const char *path)
{
    snax_exchange *self = snax_alloc(sizeof *self);
    self->http = http;
    self->connection = connection;
    self->method = snax_arena_strdup(&self->arena, method);
    self->path = snax_arena_strdup(&self->arena, path);
    MHD_get_connection_values_n(connection, MHD_HEADER_KIND, keep_value, self);
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, keep_value, self);
    return self;
}

void snax_exchange_free(snax_exchange *exchange)
{
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    json_decref(exchange->found);
    snax_buffer_free(&exchange->written);
    snax_buffer_free(&exchange->body);
    snax_map_free(&exchange->parameters);
    snax_map_free(&exchange->headers);
    snax_arena_free(&exchange->arena);
    free(exchange);
}

const char *snax_exchange_header(const snax_exchange *exchange, const char *name)
{
    return snax_map_get(&exchange->headers, name);
}

const char *snax_exchange_parameter(const snax_exchange *exchange, const char *name)
{
    return snax_map_get(&exchange->parameters, name);
}

snax_strings snax_exchange_parameters(snax_exchange *exchange, const char *name)
{
    snax_strings values = {0};
    SNAX_EACH (pair, exchange->query)
        if (strcmp(pair->name, name) == 0)
            SNAX_PUSH(&exchange->arena, values, pair->value);
    return values;
}

int snax_exchange_number(int64_t *out, const snax_exchange *exchange, const char *name, int64_t least, int64_t most,
                         snax_error *error)
{
    const char *text = snax_exchange_parameter(exchange, name);
    if (text && (!snax_parse_digits(out, text) || *out < least || *out > most))
        return snax_error_set(error, "usage", "%s must be a number from %lld to %lld, not \"%s\"", name,
                              (long long)least, (long long)most, text);
    return 0;
}

int snax_exchange_choice(size_t *out, snax_exchange *exchange, const char *name, const char *const *choices,
                         size_t count, snax_error *error)
{
    const char *text = snax_exchange_parameter(exchange, name);
    if (!text)
        return 0;
    for (*out = 0; *out < count; ++*out)
        if (strcmp(text, choices[*out]) == 0)
            return 0;
    return snax_error_set(error, "usage", "%s cannot be \"%s\"; %s", name, text,
                          snax_text_suggest(&exchange->arena, text, choices, count));
}

/* The reverse of snax_reply_cursor. */
static bool parse_cursor(snax_page_mark *out, snax_arena *arena, const char *cursor)
{
    char *hex = snax_arena_strdup(arena, cursor);
    if (!snax_parse_digits(&out->number, strsep(&hex, "-")))
        return false;
    size_t digits = hex ? strlen(hex) : 0;
    char *text = snax_arena_alloc(arena, digits / 2 + 1);
    for (size_t i = 0; i < digits / 2; i++)
        text[i] = (char)strtol((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    out->text = text;
    return !hex || (digits % 2 == 0 && strspn(hex, "0123456789abcdef") == digits);
}

int snax_exchange_page(snax_page *out, snax_exchange *exchange, snax_error *error)
{
    int64_t limit = DEFAULT_PAGE;
    const char *cursor = snax_exchange_parameter(exchange, "cursor");
    if (snax_exchange_number(&limit, exchange, "limit", 1, MAX_PAGE, error) < 0)
        return -1;
    *out = (snax_page){.after.text = "", .limit = (size_t)limit};
    if (cursor && *cursor && !parse_cursor(&out->after, &exchange->arena, cursor))
        return snax_error_set(error, "usage", "that is not a cursor; pass the previous page's \"next\" as it is");
    return 0;
}

int snax_exchange_flag(bool *out, snax_exchange *exchange, const char *name, snax_error *error)
{
    static const char *const no_or_yes[] = {"0", "1", "false", "true"};
    size_t choice = 0;
    int rc = snax_exchange_choice(&choice, exchange, name, no_or_yes, SNAX_COUNT(no_or_yes), error);
    *out = choice % 2;
    return rc;
}

/* ---- The reply ---- */

#define JSON_TYPE "application/json"

static const struct {
    const char *name, *value;
} COMMON_HEADERS[] = {
    {"Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
                                "connect-src 'self'; base-uri 'none'; "
                                "form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

static const struct {
    const char *code;
    unsigned status;
} STATUSES[] = {
    {"usage", 400},     {"git", 400},       {"unauthorized", 401}, {"forbidden", 403},  {"host", 403},
    {"origin", 403},    {"not-found", 404}, {"no-snapshot", 404},  {"method", 405},     {"finished", 409},
    {"too-large", 413}, {"busy", 503},      {"unsupported", 415},  {"unreadable", 422},
};

void snax_reply_header(snax_exchange *exchange, const char *name, const char *value)
{
    if (exchange->response)
        MHD_add_response_header(exchange->response, name, value);
}

void snax_reply_may_be_kept(snax_exchange *exchange, bool is_fixed)
{
    if (exchange->response)
        MHD_del_response_header(exchange->response, "Cache-Control", "no-store");
    snax_reply_header(exchange, "Cache-Control", is_fixed ? "private, max-age=604800, immutable" : "private, no-cache");
}

/* The name twice: exactly, and in plain ASCII for clients that do not read the first form. */
void snax_reply_attachment(snax_exchange *exchange, const char *name)
{
    snax_arena *arena = &exchange->arena;
    char *plain = snax_arena_strdup(arena, name);
    for (unsigned char *c = (unsigned char *)plain; *c; c++)
        if (*c < ' ' || *c > '~' || strchr("\"\\%;", *c))
            *c = '_';
    snax_reply_header(exchange, "Content-Disposition",
                      snax_arena_format(arena, "attachment; filename=\"%s\"; filename*=UTF-8''%s", plain,
                                        snax_url_encode(arena, name)));
}

int snax_reply(snax_exchange *exchange, unsigned status, const char *type, struct MHD_Response *response)
{
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    exchange->status = status;
    exchange->response = response;
    snax_reply_header(exchange, "Content-Type", type);
    for (size_t i = 0; i < SNAX_COUNT(COMMON_HEADERS); i++)
        snax_reply_header(exchange, COMMON_HEADERS[i].name, COMMON_HEADERS[i].value);
    if (status == MHD_HTTP_UNAUTHORIZED)
        snax_reply_header(exchange, "WWW-Authenticate", "Bearer realm=\"SNAX\"");
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        snax_reply_header(exchange, "Retry-After", "5");
    return 0;
}

int snax_reply_buffer(snax_exchange *exchange, unsigned status, const char *type, snax_buffer *body)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(body->len, body->data, MHD_RESPMEM_MUST_FREE);
    if (!response)
        snax_buffer_free(body);
    *body = (snax_buffer){0};
    return snax_reply(exchange, status, type, response);
}

static int send_json(snax_exchange *exchange, unsigned status, json_t *value)
{
    snax_buffer body = {0};
    snax_json_add_line(&body, value);
    json_decref(value);
    return snax_reply_buffer(exchange, status, JSON_TYPE, &body);
}

int snax_reply_json(snax_exchange *exchange, unsigned status, json_t *object)
{
    json_t *whole = json_pack("{si}", "schema", SNAX_JSON_SCHEMA);
    json_object_update_new(whole, object);
    return send_json(exchange, status, whole);
}

int snax_reply_accepted(snax_exchange *exchange, int64_t run)
{
    send_json(exchange, MHD_HTTP_ACCEPTED, json_pack("{sI}", "run", (json_int_t)run));
    snax_reply_header(exchange, "Location", snax_arena_format(&exchange->arena, "/api/v1/builds/%lld", (long long)run));
    return 0;
}

void snax_reply_error(snax_exchange *exchange, const snax_error *error)
{
    unsigned status = MHD_HTTP_INTERNAL_SERVER_ERROR;
    for (size_t i = 0; i < SNAX_COUNT(STATUSES); i++)
        if (snax_error_is(error, STATUSES[i].code))
            status = STATUSES[i].status;
    snax_reply_json(exchange, status,
                    json_pack("{s{ssso}}", "error", "code", error->code, "message", snax_json_text(error->message)));
}

/* The text is in hex, so that a cursor goes into a URL as it is. */
json_t *snax_reply_cursor(const snax_page *page)
{
    if (!page->more)
        return json_null();
    snax_buffer text = {0};
    snax_buffer_format(&text, "%lld%s", (long long)page->after.number, *page->after.text ? "-" : "");
    for (const char *c = page->after.text; *c; c++)
        snax_buffer_format(&text, "%02x", (unsigned char)*c);
    json_t *cursor = json_string(text.data);
    snax_buffer_free(&text);
    return cursor;
}
