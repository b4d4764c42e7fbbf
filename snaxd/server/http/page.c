/* The web page's files, and the way in through the printed link. */
#include "server/http/routes.h"

#include <string.h>

#define HTML_TYPE "text/html; charset=utf-8"

enum { COOKIE_SECONDS = 90 * 24 * 60 * 60 };

#define LOCKED_PAGE(explanation)                                                                                       \
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"                                                  \
    "<meta name=\"viewport\" content=\"width=device-width\">\n<meta name=\"color-scheme\" content=\"light dark\">\n"   \
    "<title>SNAX</title>\n<script type=\"module\" src=\"/locked.js\"></script>\n" explanation "</html>\n"
#define WHERE_THE_LINK_IS                                                                                              \
    "<p>Open the link that <code>snaxd</code> printed after &ldquo;listening on&rdquo; when it started, or "           \
    "that <code>snax links</code> prints; or ask whoever runs it for the read-only link.</p>\n"

/* A browser leaves a SameSite=Strict cookie behind when it follows a link from another site; hence the last line. */
static const char NO_LINK[] =
    LOCKED_PAGE("<h1>This page needs its link</h1>\n" WHERE_THE_LINK_IS
                "<p>If you followed that link here from another site, <a href=\"/\">continue</a>.</p>\n");
static const char REFUSED_LINK[] = LOCKED_PAGE(
    "<h1>This link was refused</h1>\n"
    "<p>Its token is no longer valid, was cut short in copying, or is another daemon&rsquo;s.</p>\n" WHERE_THE_LINK_IS
    "<p>If this browser has opened a newer link, <a href=\"/\">continue</a>.</p>\n");
static const char REFUSED_COOKIE[] = LOCKED_PAGE("<h1>Your link was refused</h1>\n"
                                                 "<p>The link that this browser last opened is no longer valid, as its "
                                                 "token has been replaced.</p>\n" WHERE_THE_LINK_IS);

static int send_constant(snax_exchange *exchange, unsigned status, const char *type, const void *data, size_t size)
{
    return snax_reply(exchange, status, type,
                      MHD_create_response_from_buffer(size, (void *)data, MHD_RESPMEM_PERSISTENT));
}

int snax_api_get_page_file(snax_exchange *exchange, snax_error *error)
{
    snax_web_file file;
    if (!snax_web_find(&file, exchange->path))
        return snax_error_set(error, "not-found", "there is nothing at %s", exchange->path);
    send_constant(exchange, MHD_HTTP_OK, file.type, file.bytes.data, file.bytes.len);
    if (file.is_fixed)
        snax_reply_may_be_kept(exchange, true);
    return 0;
}

static const char *address_without_token(snax_exchange *exchange)
{
    static const char *const kept[] = {"branch", "target", "folder"};
    const char *address = "/";
    for (size_t i = 0; i < SNAX_COUNT(kept); i++) {
        const char *value = snax_exchange_parameter(exchange, kept[i]);
        if (value)
            address = snax_arena_format(&exchange->arena, "%s%c%s=%s", address, address[1] ? '&' : '?', kept[i],
                                        snax_url_encode(&exchange->arena, value));
    }
    return address;
}

/* The redirect takes the token out of the address bar, from where it would be copied and shared. */
static int trade_for_cookie(snax_exchange *exchange, const char *token)
{
    const char *scheme = snax_exchange_header(exchange, "x-forwarded-proto");
    send_constant(exchange, MHD_HTTP_SEE_OTHER, HTML_TYPE, "", 0);
    snax_reply_header(exchange, "Location", address_without_token(exchange));
    snax_reply_header(exchange, "Set-Cookie",
                      snax_arena_format(&exchange->arena, "%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Strict%s",
                                        exchange->http->guard.cookie, snax_url_encode(&exchange->arena, token),
                                        COOKIE_SECONDS, scheme && strcmp(scheme, "https") == 0 ? "; Secure" : ""));
    return 0;
}

int snax_api_get_page(snax_exchange *exchange, snax_error *error)
{
    const char *token = snax_exchange_parameter(exchange, "token");
    snax_role role = token ? snax_guard_role_of_token(&exchange->http->guard, token) : exchange->role;
    if (role == SNAX_ROLE_NONE) {
        const char *page = snax_guard_token(&exchange->http->guard, exchange) ? REFUSED_COOKIE : NO_LINK;
        page = token ? REFUSED_LINK : page;
        return send_constant(exchange, MHD_HTTP_UNAUTHORIZED, HTML_TYPE, page, strlen(page));
    }
    return token ? trade_for_cookie(exchange, token) : snax_api_get_page_file(exchange, error);
}
