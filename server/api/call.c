#include "server/api/call.h"

static sy_call *call_of(sy_offload *offload) {
    return SY_CONTAINER(offload, sy_call, offload);
}

sy_exchange *sy_call_release(sy_call *call) {
    sy_exchange *exchange = call->exchange;
    exchange->on_abandoned = NULL;
    if (call->steps->release != NULL) {
        call->steps->release(call);
    }
    json_decref(call->body.object);
    free(call);
    return exchange;
}

void sy_call_refuse(sy_call *call) {
    sy_refusal refusal = call->refusal;
    sy_http_refuse(sy_call_release(call), &refusal);
}

/* ---- Reading ---- */

static void read_body(sy_offload *offload) {
    sy_call *call = call_of(offload);
    sy_buffer *text = &call->exchange->body;
    call->is_valid = sy_fields_parse(&call->body, sy_buffer_bytes(text),
                                     call->api->maximum_json_values, &call->refusal) &&
                     call->steps->read(call);
    sy_buffer_clear(text);
    if (!call->is_valid) { /* It may be a large tree, so it is freed on this thread. */
        json_decref(call->body.object);
        call->body.object = NULL;
    }
}

static void on_abandoned(sy_exchange *exchange) {
    sy_call *call = exchange->data;
    call->steps->abandon(call);
}

static void start(sy_offload *offload) {
    sy_call *call = call_of(offload);
    if (call->is_valid && call->exchange->abandoned) {
        call->is_valid = sy_refuse(&call->refusal, 503, "The request was dropped before it began.");
    }
    if (!call->is_valid) {
        sy_call_refuse(call);
        return;
    }
    call->exchange->data = call;
    call->exchange->on_abandoned = call->steps->abandon == NULL ? NULL : on_abandoned;
    call->steps->start(call);
}

void sy_call_begin(sy_exchange *exchange, const sy_call_steps *steps) {
    sy_call *call = calloc(1, steps->size);
    if (call == NULL) {
        sy_http_refuse_for_memory(exchange);
        return;
    }
    call->exchange = exchange;
    call->api = exchange->context;
    call->steps = steps;
    sy_offload_run(call->api->loop, &call->offload, exchange->body.length, read_body, start);
}

/* ---- Replying ---- */

/* Refuses the call if the budget cannot cover a large amount. */
static bool charge(sy_call *call, size_t bytes) {
    if (bytes <= SY_INLINE_WORK_BYTES || sy_http_charge(call->exchange, bytes)) {
        return true;
    }
    sy_refuse_for_memory(&call->refusal);
    sy_call_refuse(call);
    return false;
}

static void write_reply(sy_offload *offload) {
    sy_call *call = call_of(offload);
    call->steps->write(call, &call->exchange->reply);
    sy_buffer_append_string(&call->exchange->reply, "\n");
}

static void send_reply(sy_offload *offload) {
    sy_call *call = call_of(offload);
    int status = call->status;
    if (charge(call, call->exchange->reply.length)) {
        sy_http_respond(sy_call_release(call), status, "application/json");
    }
}

void sy_call_reply(sy_call *call, int status, size_t held_bytes) {
    call->status = status;
    call->exchange->on_abandoned = NULL;
    if (charge(call, held_bytes)) {
        sy_offload_run(call->api->loop, &call->offload, held_bytes, write_reply, send_reply);
    }
}
