#include "server/http/hosts.h"

#include "server/base/log.h"
#include "server/http/header_text.h"

/* Returns the host's name, without its port or the dot that may end a full name. */
static sy_bytes name_of(sy_bytes host) {
    sy_bytes name = sy_take_until(&host, ':');
    return sy_without_suffix(name, ".");
}

static unsigned port_of(sy_bytes host) {
    enum { HTTP_PORT = 80 };
    sy_take_until(&host, ':');
    unsigned port = host.length == 0 ? HTTP_PORT : 0;
    for (size_t index = 0; index < host.length; index++) {
        port = 10 * port + (unsigned)(host.bytes[index] - '0');
    }
    return port;
}

/* Whether the host is an address or localhost, which DNS cannot redirect. Browsers resolve
 * localhost themselves. */
static bool is_fixed(sy_bytes host) {
    sy_bytes name = name_of(host);
    return name.length == 0 || name.bytes[0] == '[' || sy_consists_of(name, "0123456789.") ||
           sy_is_word(name, "localhost") ||
           sy_without_suffix(name, ".localhost").length < name.length;
}

bool sy_host_is_internal(sy_bytes host) {
    sy_bytes name = name_of(host);
    return is_fixed(host) || memchr(name.bytes, '.', name.length) == NULL;
}

static bool is_listed(const char *list, sy_bytes name) {
    for (sy_bytes rest = sy_bytes_of(list), item; sy_take_list_item(&rest, &item);) {
        if (sy_same_word(name_of(item), name)) {
            return true;
        }
    }
    return false;
}

bool sy_hosts_check(const char *list) {
    for (sy_bytes rest = sy_bytes_of(list), item; sy_take_list_item(&rest, &item);) {
        if (!sy_consists_of(item, SY_HOST_NAME_CHARACTERS)) {
            return sy_complain("--allow-host takes a name with no scheme or port, such as "
                               "course.example.org, not '%.*s'",
                               (int)item.length, item.bytes);
        }
    }
    return true;
}

bool sy_hosts_admit(const sy_http_server *server, const sy_exchange *exchange,
                    bool is_from_trusted_proxy, sy_refusal *refusal) {
    const char *allowed = server->settings.allowed_hosts;
    if (allowed == NULL && !server->is_on_loopback) {
        return true;
    }
    sy_bytes host = sy_http_header(exchange, "host");
    if (is_fixed(host) || is_listed(server->address, name_of(host)) ||
        (allowed != NULL && is_listed(allowed, name_of(host)))) {
        return true;
    }
    /* A proxy sends its own name for us, or the public one that it was asked for. A page on the
     * proxy's machine can claim to be forwarded too, but its Host has to give our port. */
    if (port_of(host) != server->port &&
        (sy_host_is_internal(host) ||
         (is_from_trusted_proxy && sy_http_header(exchange, "x-forwarded-for").bytes != NULL))) {
        return true;
    }
    return sy_refuse(refusal, 403,
                     "This server does not answer to the host name \"%.*s\". Its operator can add "
                     "the name with --allow-host, or a proxy with --trusted-proxy.",
                     (int)MIN(name_of(host).length, 80), host.bytes);
}
