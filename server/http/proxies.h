/* The list of trusted proxies, whose X-Forwarded-For header is believed. The HTTP server owns it.
 * Only the event loop's thread uses it. */
#pragma once

#include "server/http/exchange.h"

#include <netinet/in.h>

enum { SY_MAXIMUM_PROXY_NETWORKS = 64 };

/* Starts zeroed, trusting nobody. IPv4 is held in its IPv6 form. */
typedef struct {
    struct {
        struct in6_addr address;
        unsigned prefix_bits;
    } networks[SY_MAXIMUM_PROXY_NETWORKS];
    size_t count;
    bool trusts_unix_socket;
} sy_proxies;

/* The list is addresses, networks such as 10.0.0.0/8, or "unix", between commas. Reports what is
 * wrong with it, if anything is. */
bool sy_proxies_read(sy_proxies *proxies, const char *list);

bool sy_proxies_trust(const sy_proxies *proxies, const struct sockaddr_storage *peer);

/* If *address is a trusted proxy's, replaces it with that of the caller that the proxy names. */
void sy_proxies_find_caller(const sy_proxies *proxies, const sy_exchange *exchange,
                            struct sockaddr_storage *address);
