#include "server/api/api.h"

#include <netinet/in.h>

sy_caller_key sy_api_caller_of(const struct sockaddr_storage *peer) {
    sy_caller_key key = {0};
    if (peer->ss_family == AF_INET) {
        /* In its IPv6 form, which is how a listener on [::] sees the same caller. */
        key.identity[10] = key.identity[11] = 0xFF;
        memcpy(key.identity + 12, &((const struct sockaddr_in *)peer)->sin_addr, 4);
    } else if (peer->ss_family == AF_INET6) {
        /* One subscriber holds a whole network, and could otherwise be any number of callers. */
        const struct in6_addr *address = &((const struct sockaddr_in6 *)peer)->sin6_addr;
        memcpy(key.identity, address, IN6_IS_ADDR_V4MAPPED(address) ? 16 : 8);
    }
    return key;
}

static bool has_token(const sy_exchange *exchange) {
    return exchange->caller.role > SY_GUEST;
}

sy_caller_key sy_api_caller(const sy_exchange *exchange) {
    return has_token(exchange) ? sy_caller_key_of_account(exchange->caller.account)
                               : sy_api_caller_of(exchange->peer);
}

const sy_limits *sy_api_ceilings(const sy_exchange *exchange) {
    const sy_api *api = exchange->context;
    return has_token(exchange) ? &api->ceilings : &api->open_ceilings;
}

uint64_t sy_api_judging_budget(const sy_exchange *exchange) {
    const sy_api *api = exchange->context;
    return has_token(exchange) ? SY_UNLIMITED : api->open_judging_budget;
}
