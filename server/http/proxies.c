#include "server/http/proxies.h"

#include "server/base/log.h"
#include "server/http/header_text.h"

#include <arpa/inet.h>

enum { IPV4_BITS = 32, IPV6_BITS = 128 };

static struct in6_addr mapped(struct in_addr address) {
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(0xFFFF), address.s_addr}};
}

/* Returns how many bits the address was written with, or 0 if it is not one. */
static unsigned parse_address(sy_bytes text, struct in6_addr *address) {
    char string[INET6_ADDRSTRLEN] = "";
    struct in_addr short_address;
    if (text.length > 0 && text.length < sizeof string) {
        memcpy(string, text.bytes, text.length);
    }
    if (inet_pton(AF_INET, string, &short_address) == 1) {
        *address = mapped(short_address);
        return IPV4_BITS;
    }
    return inet_pton(AF_INET6, string, address) == 1 ? IPV6_BITS : 0;
}

static bool add_network(sy_proxies *proxies, sy_bytes text) {
    bool has_prefix = memchr(text.bytes, '/', text.length) != NULL;
    unsigned width =
        parse_address(sy_take_until(&text, '/'), &proxies->networks[proxies->count].address);
    unsigned long bits = width;
    if (has_prefix) {
        char *end = NULL;
        bits = strtoul(text.bytes, &end, 10);
        if (!isdigit((unsigned char)text.bytes[0]) || end != text.bytes + text.length) {
            return false;
        }
    }
    proxies->networks[proxies->count++].prefix_bits = IPV6_BITS - width + (unsigned)bits;
    return width > 0 && bits <= width;
}

bool sy_proxies_read(sy_proxies *proxies, const char *list) {
    for (sy_bytes rest = sy_bytes_of(list), item; sy_take_list_item(&rest, &item);) {
        if (sy_is_word(item, "unix")) {
            proxies->trusts_unix_socket = true;
        } else if (proxies->count == SY_MAXIMUM_PROXY_NETWORKS) {
            return sy_complain("--trusted-proxy takes at most %d networks",
                               SY_MAXIMUM_PROXY_NETWORKS);
        } else if (!add_network(proxies, item)) {
            return sy_complain("--trusted-proxy takes an IP address, a network such as "
                               "10.0.0.0/8, or unix, not '%.*s'",
                               (int)item.length, item.bytes);
        }
    }
    return true;
}

static bool trusts_address(const sy_proxies *proxies, const struct in6_addr *address) {
    for (size_t index = 0; index < proxies->count; index++) {
        const uint8_t *network = proxies->networks[index].address.s6_addr;
        unsigned whole = proxies->networks[index].prefix_bits / 8;
        unsigned spare = proxies->networks[index].prefix_bits % 8;
        if (memcmp(network, address, whole) == 0 &&
            (spare == 0 || (network[whole] ^ address->s6_addr[whole]) >> (8 - spare) == 0)) {
            return true;
        }
    }
    return false;
}

bool sy_proxies_trust(const sy_proxies *proxies, const struct sockaddr_storage *peer) {
    if (peer->ss_family == AF_INET) {
        struct in6_addr address = mapped(((const struct sockaddr_in *)peer)->sin_addr);
        return trusts_address(proxies, &address);
    }
    return peer->ss_family == AF_INET6
               ? trusts_address(proxies, &((const struct sockaddr_in6 *)peer)->sin6_addr)
               : proxies->trusts_unix_socket;
}

/* Some proxies add the port, as in 192.0.2.1:5000 or [2001:db8::1]:5000. */
static bool parse_hop(sy_bytes text, struct in6_addr *address) {
    bool is_bracketed = text.bytes[0] == '[';
    sy_bytes rest = sy_bytes_after(text, is_bracketed);
    return parse_address(text, address) > 0 ||
           parse_address(sy_take_until(&rest, is_bracketed ? ']' : ':'), address) > 0;
}

/* Each proxy appends the address that it heard from, so the caller is the last one listed that is
 * not a trusted proxy. The caller could have made up any that come before it. */
void sy_proxies_find_caller(const sy_proxies *proxies, const sy_exchange *exchange,
                            struct sockaddr_storage *address) {
    if (!sy_proxies_trust(proxies, address)) {
        return;
    }
    struct sockaddr_in6 caller = {.sin6_family = AF_INET6};
    bool is_known = false;
    sy_bytes header = {0};
    while ((header = sy_http_next_header(exchange, "x-forwarded-for", header)).bytes != NULL) {
        for (sy_bytes rest = header, item; sy_take_list_item(&rest, &item);) {
            struct in6_addr hop;
            if (!parse_hop(item, &hop)) {
                is_known = false;
            } else if (!is_known || !trusts_address(proxies, &hop)) {
                is_known = true;
                caller.sin6_addr = hop;
            }
        }
    }
    if (is_known) {
        memcpy(address, &caller, sizeof caller);
    }
}
