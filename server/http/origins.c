#include "server/http/origins.h"

#include "server/base/log.h"
#include "server/http/header_text.h"

#include <ctype.h>

static sy_bytes without_suffix(sy_bytes text, const char *suffix) {
    size_t length = strlen(suffix);
    if (text.length > length && sy_is_word(sy_bytes_after(text, text.length - length), suffix)) {
        text.length -= length;
    }
    return text;
}

static bool has_prefix(sy_bytes text, const char *prefix) {
    return text.length > strlen(prefix) &&
           sy_is_word((sy_bytes){text.bytes, strlen(prefix)}, prefix);
}

/* People copy an origin from the address bar, but a browser sends no slash and no default port. */
static sy_bytes as_browsers_send_it(sy_bytes origin) {
    origin = without_suffix(origin, "/");
    if (has_prefix(origin, "http://")) {
        return without_suffix(origin, ":80");
    }
    return has_prefix(origin, "https://") ? without_suffix(origin, ":443") : origin;
}

static bool is_origin(sy_bytes text) {
    const char *separator = memmem(text.bytes, text.length, "://", strlen("://"));
    if (separator == NULL || separator == text.bytes) {
        return false;
    }
    sy_bytes host = sy_bytes_after(text, (size_t)(separator - text.bytes) + strlen("://"));
    for (size_t index = 0; index < host.length; index++) {
        unsigned char byte = (unsigned char)host.bytes[index];
        if (!isalnum(byte) && strchr("-._:[]", byte) == NULL) {
            return false;
        }
    }
    return host.length > 0;
}

bool sy_origins_check(const char *list) {
    for (sy_bytes rest = sy_bytes_of(list), item; sy_take_list_item(&rest, &item);) {
        if (!sy_bytes_equal(item, "*") && !is_origin(as_browsers_send_it(item))) {
            return sy_complain("--allow-origin takes *, or a scheme and a host with no path, such "
                               "as https://example.org, not '%.*s'",
                               (int)item.length, item.bytes);
        }
    }
    return true;
}

/* The value of Access-Control-Allow-Origin, which is empty for a page that is not allowed. */
static sy_bytes permission(const char *list, const sy_exchange *exchange) {
    sy_bytes origin = sy_http_header(exchange, "origin");
    for (sy_bytes rest = sy_bytes_of(list), item; sy_take_list_item(&rest, &item);) {
        if (sy_bytes_equal(item, "*")) {
            return item;
        }
        if (sy_same_word(as_browsers_send_it(item), origin)) {
            return origin;
        }
    }
    return (sy_bytes){0};
}

void sy_origins_write_headers(const char *list, const sy_exchange *exchange, sy_buffer *head) {
    sy_bytes allowed = permission(list, exchange);
    sy_buffer_append_string(head, "Vary: Origin\r\n");
    if (allowed.length > 0) {
        sy_buffer_append_string(head, "Access-Control-Allow-Origin: ");
        sy_buffer_append(head, allowed.bytes, allowed.length);
        sy_buffer_append_string(head, "\r\nAccess-Control-Expose-Headers: *\r\n");
    }
}

bool sy_origins_answer_preflight(const char *list, sy_exchange *exchange) {
    if (exchange->method == NULL || strcmp(exchange->method, "OPTIONS") != 0 ||
        sy_http_header(exchange, "access-control-request-method").bytes == NULL) {
        return false;
    }
    sy_buffer_clear(&exchange->reply_headers); /* of the refusal that OPTIONS would have met */
    if (list == NULL || permission(list, exchange).length == 0) {
        sy_http_refuse(
            exchange,
            &(sy_refusal){.status = 403,
                          .detail = "The server's --allow-origin does not name this origin."});
        return true;
    }
    /* Whatever the route, so that the page can read a 404 or 405 for itself. The Fetch standard's
     * wildcard for headers leaves out Authorization. */
    sy_http_add_header(exchange, "Access-Control-Allow-Methods",
                       "GET, HEAD, POST, PUT, PATCH, DELETE");
    sy_http_add_header(exchange, "Access-Control-Allow-Headers", "Authorization, Content-Type, *");
    sy_http_add_header(exchange, "Access-Control-Max-Age", "7200");
    sy_http_respond(exchange, 204, NULL);
    return true;
}
