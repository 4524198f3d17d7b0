/* A call is a request with a JSON body and a JSON reply. This module reads the body, starts the
 * route's work and writes the outcome. Large bodies and replies are handled on libuv's thread pool,
 * and all else on the event loop's thread. A call frees itself when it ends. */
#pragma once

#include "protocol/json/reader.h"
#include "server/api/api.h"
#include "server/base/offload.h"

typedef struct sy_call sy_call;

typedef struct {
    size_t size; /* of the route's own struct, which starts with a sy_call and starts zeroed */
    /* Validates call->body, or fills call->refusal. It may run on any thread. */
    bool (*read)(sy_call *call);
    /* Starts the work, which leads at once or later to sy_call_reply or sy_call_refuse. */
    void (*start)(sy_call *call);
    /* Called if the caller hangs up after the start, so that the work ends soon. May be NULL. */
    void (*abandon)(sy_call *call);
    /* Writes the reply. It may run on any thread. */
    void (*write)(const sy_call *call, sy_buffer *out);
    /* Frees what the route's struct holds, however far the call got. May be NULL. */
    void (*release)(sy_call *call);
} sy_call_steps;

struct sy_call {
    sy_exchange *exchange;
    const sy_api *api;
    sy_fields body; /* lives as long as the call, unless the read step releases it */
    sy_refusal refusal;

    const sy_call_steps *steps;
    sy_offload offload;
    bool is_valid;
    int status;
};

void sy_call_begin(sy_exchange *exchange, const sy_call_steps *steps);

/* Each of these ends the call. held_bytes is about what the results take up in memory. */
void sy_call_reply(sy_call *call, int status, size_t held_bytes);
void sy_call_refuse(sy_call *call);
/* Frees the call, for a route that ends the exchange in its own way. The route must end it
 * afterwards and not before, since a reply may start the connection's next request. */
sy_exchange *sy_call_release(sy_call *call);
