#include "server/api/api.h"

static bool has_token(const sy_exchange *exchange) {
    return exchange->caller.role > SY_GUEST;
}

sy_caller_key sy_api_caller(const sy_exchange *exchange) {
    if (has_token(exchange)) {
        return sy_caller_key_of_account(exchange->caller.account);
    }
    sy_caller_key key = {0};
    sy_network network = sy_network_of(exchange->peer);
    memcpy(key.identity, network.bytes, sizeof key.identity);
    return key;
}

const sy_ceilings *sy_api_ceilings(const sy_exchange *exchange) {
    const sy_api *api = exchange->context;
    return has_token(exchange) ? &api->ceilings : &api->open_ceilings;
}

uint64_t sy_api_judging_budget(const sy_exchange *exchange, sy_language language) {
    const sy_ceilings *ceilings = sy_api_ceilings(exchange);
    return ceilings->is_open ? sy_ceilings_for(ceilings, language).instructions : SY_UNLIMITED;
}
