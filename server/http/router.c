/* Finds a request's route, and reads its headers and parameters. */
#include "server/http/connection.h"
#include "server/http/header_text.h"

#include <ctype.h>

sy_bytes sy_http_next_header(const sy_exchange *exchange, const char *name, sy_bytes previous) {
    sy_bytes rest = sy_buffer_bytes(&exchange->head);
    sy_bytes wanted = sy_bytes_of(name);
    if (previous.bytes != NULL) {
        rest = sy_bytes_after(rest, (size_t)(previous.bytes - rest.bytes));
    }
    sy_take_until(&rest, '\0');
    while (rest.length > 0) {
        sy_bytes field = sy_take_until(&rest, '\0');
        sy_bytes value = sy_take_until(&rest, '\0');
        if (sy_same_word(field, wanted)) {
            return sy_without_blanks(value);
        }
    }
    return (sy_bytes){0};
}

sy_bytes sy_http_header(const sy_exchange *exchange, const char *name) {
    return sy_http_next_header(exchange, name, (sy_bytes){0});
}

static void append_decoded(sy_buffer *out, sy_bytes text, bool plus_is_space) {
    for (size_t index = 0; index < text.length; index++) {
        const unsigned char *at = (const unsigned char *)text.bytes + index;
        unsigned char byte = *at == '+' && plus_is_space ? ' ' : *at;
        if (byte == '%' && text.length - index > 2 && isxdigit(at[1]) && isxdigit(at[2])) {
            byte = (unsigned char)strtoul((char[]){(char)at[1], (char)at[2], '\0'}, NULL, 16);
            index += 2;
        }
        sy_buffer_append(out, &byte, 1);
    }
}

/* Whether the path fits the pattern. If it does, *value is the segment of the wanted parameter. */
static bool match(const char *pattern, sy_bytes path, const char *wanted, sy_bytes *value) {
    size_t offset = 0;
    for (; *pattern != '\0' && offset < path.length; pattern++) {
        if (*pattern != '{') {
            if (*pattern != path.bytes[offset++]) {
                return false;
            }
            continue;
        }
        sy_bytes name = {pattern + 1, strcspn(pattern + 1, "}")};
        sy_bytes rest = sy_bytes_after(path, offset);
        sy_bytes segment = sy_take_until(&rest, '/');
        if (segment.length == 0) {
            return false;
        }
        if (wanted != NULL && sy_bytes_equal(name, wanted)) {
            *value = segment;
        }
        offset += segment.length;
        pattern += name.length + 1;
    }
    return *pattern == '\0' && offset == path.length;
}

bool sy_http_path_parameter(const sy_exchange *exchange, const char *name, sy_buffer *value) {
    sy_bytes segment = {0};
    match(exchange->route->pattern, exchange->path, name, &segment);
    append_decoded(value, segment, false);
    return segment.length > 0;
}

bool sy_http_query_parameter(const sy_exchange *exchange, const char *name, sy_buffer *value) {
    for (sy_bytes rest = exchange->query; rest.length > 0;) {
        sy_bytes pair = sy_take_until(&rest, '&');
        if (sy_bytes_equal(sy_take_until(&pair, '='), name)) {
            append_decoded(value, pair, true);
            return true;
        }
    }
    return false;
}

static void split_target(sy_exchange *exchange) {
    const char *target = exchange->head.bytes;
    const char *scheme_end = target[0] == '/' ? NULL : strstr(target, "://");
    if (scheme_end != NULL) { /* the form that is sent to a proxy */
        target = scheme_end + strlen("://");
        target += strcspn(target, "/?#");
    }
    exchange->query = (sy_bytes){target, strcspn(target, "#")};
    exchange->path = sy_take_until(&exchange->query, '?');
    if (exchange->path.length == 0) {
        exchange->path = sy_bytes_of("/");
    }
}

static bool refuse_route(sy_exchange *exchange, const sy_route *routes, sy_refusal *refusal) {
    sy_buffer methods = {0};
    for (const sy_route *route = routes; route->pattern != NULL; route++) {
        if (match(route->pattern, exchange->path, NULL, NULL)) {
            sy_buffer_format(&methods, "%s%s%s", methods.length > 0 ? ", " : "", route->method,
                             strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
        }
    }
    int shown = exchange->path.length < 100 ? (int)exchange->path.length : 100;
    const char *allowed = sy_buffer_string(&methods);
    if (allowed == NULL) {
        sy_refuse_for_memory(refusal);
    } else if (methods.length == 0) {
        sy_refuse(refusal, 404, "There is nothing at %.*s.", shown, exchange->path.bytes);
    } else {
        sy_refuse(refusal, 405, "%.*s takes %s, not %s.", shown, exchange->path.bytes, allowed,
                  exchange->method);
        sy_http_add_header(exchange, "Allow", allowed);
    }
    sy_buffer_free(&methods);
    return false;
}

bool sy_router_find(sy_exchange *exchange, const sy_route *routes, sy_refusal *refusal) {
    split_target(exchange);
    const char *method = strcmp(exchange->method, "HEAD") == 0 ? "GET" : exchange->method;
    for (const sy_route *route = routes; route->pattern != NULL; route++) {
        if (strcmp(route->method, method) == 0 &&
            match(route->pattern, exchange->path, NULL, NULL)) {
            exchange->route = route;
            return true;
        }
    }
    return refuse_route(exchange, routes, refusal);
}
