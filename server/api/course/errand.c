#include "server/api/course/errand.h"

#include <stdlib.h>
#include <sys/param.h>

enum { LOOK_AGAIN_MS = 1000 };

/* What a long poll adds. It outlives its errand until its timer has closed. */
typedef struct sy_vigil {
    sy_errand *errand;
    sy_waiter waiter;
    uv_timer_t timer;
    uint64_t deadline;
    bool is_looking;
    bool has_news; /* that came while it was looking */
} sy_vigil;

/* ---- Ending ---- */

static void free_vigil(uv_handle_t *timer) {
    free(timer->data);
}

static void end(sy_errand *errand, bool succeeded) {
    sy_exchange *exchange = errand->exchange;
    sy_errand ended = *errand;
    exchange->on_abandoned = NULL;
    if (errand->vigil != NULL) {
        sy_link_remove(&errand->vigil->waiter.link);
        uv_close((uv_handle_t *)&errand->vigil->timer, free_vigil);
    }
    if (errand->steps->release != NULL) {
        errand->steps->release(errand);
    }
    json_decref(errand->body.object);
    free(errand);

    /* A reply to a write is sent whatever the budget says, since the write has happened. */
    if (succeeded && ended.steps->kind != SY_STORE_WRITE &&
        exchange->reply.length > SY_INLINE_WORK_BYTES &&
        !sy_http_charge(exchange, exchange->reply.length)) {
        succeeded = sy_refuse_for_memory(&ended.refusal);
    }
    if (!succeeded) {
        if (ended.refusal.status == 401) {
            sy_http_add_header(exchange, "WWW-Authenticate", "Bearer");
        }
        sy_http_refuse(exchange, &ended.refusal);
        return;
    }
    sy_http_add_header(exchange, "Cache-Control", "no-store");
    if (ended.header_name != NULL) {
        sy_http_add_header(exchange, ended.header_name, ended.header);
    }
    sy_http_respond(exchange, ended.status, ended.status == 204 ? NULL : ended.content_type);
}

/* ---- Waiting ---- */

static void submit(sy_errand *errand) {
    errand->is_last_look = errand->vigil == NULL ||
                           uv_now(errand->api->loop) >= errand->vigil->deadline ||
                           errand->exchange->abandoned || errand->api->course->is_draining;
    sy_store_submit(errand->api->course->store, errand->steps->kind, &errand->operation);
}

static void look_again(sy_vigil *vigil) {
    vigil->has_news = vigil->is_looking;
    if (!vigil->is_looking) {
        vigil->is_looking = true;
        uv_timer_stop(&vigil->timer);
        submit(vigil->errand);
    }
}

static void on_news(sy_waiter *waiter) {
    look_again(SY_CONTAINER(waiter, sy_vigil, waiter));
}

static void on_timer(uv_timer_t *timer) {
    look_again(timer->data);
}

static void on_abandoned(sy_exchange *exchange) {
    look_again(((sy_errand *)exchange->data)->vigil);
}

/* It listens from before the first look, so that no news falls between the two. */
static bool start_vigil(sy_errand *errand) {
    sy_vigil *vigil = errand->vigil = calloc(1, sizeof *vigil);
    if (vigil == NULL) {
        return sy_refuse_for_memory(&errand->refusal);
    }
    vigil->errand = errand;
    vigil->deadline = uv_now(errand->api->loop) + errand->wait_ms;
    vigil->is_looking = true;
    vigil->waiter =
        (sy_waiter){.news = {errand->steps->awaited, sy_errand_id(errand)}, .wake = on_news};
    sy_link_init(&vigil->waiter.link);
    sy_course_await(errand->api->course, &vigil->waiter);
    uv_timer_init(errand->api->loop, &vigil->timer);
    vigil->timer.data = vigil;
    errand->exchange->data = errand;
    errand->exchange->on_abandoned = on_abandoned;
    return true;
}

static bool goes_on_waiting(sy_errand *errand) {
    sy_vigil *vigil = errand->vigil;
    uint64_t now = uv_now(errand->api->loop);
    if (errand->is_last_look || !errand->is_unfinished) {
        return false;
    }
    vigil->is_looking = false;
    sy_buffer_clear(errand->out);
    uv_timer_start(
        &vigil->timer, on_timer,
        vigil->has_news || now >= vigil->deadline ? 0 : MIN(vigil->deadline - now, LOOK_AGAIN_MS),
        0);
    return true;
}

/* ---- The transaction ---- */

static bool run(sy_operation *operation, sy_database *database) {
    sy_errand *errand = SY_CONTAINER(operation, sy_errand, operation);
    errand->is_unfinished = false;
    if (!errand->steps->run(errand, database)) {
        return false;
    }
    if (errand->status != 204 && strcmp(errand->content_type, "application/json") == 0) {
        sy_buffer_append_string(errand->out, "\n");
    }
    return !errand->out->failed || sy_refuse_for_memory(&errand->refusal);
}

static void on_done(sy_operation *operation) {
    sy_errand *errand = SY_CONTAINER(operation, sy_errand, operation);
    if (operation->outcome == SY_STORE_FAILED) {
        sy_refuse_for_store(&errand->refusal);
    }
    if (operation->outcome != SY_COMMITTED || !goes_on_waiting(errand)) {
        end(errand, operation->outcome == SY_COMMITTED);
    }
}

/* ---- Beginning ---- */

static bool check_parameters(sy_errand *errand) {
    for (sy_bytes rest = errand->exchange->query; rest.length > 0;) {
        size_t length = MIN(strcspn(rest.bytes, "&"), rest.length);
        sy_bytes name = {rest.bytes, MIN(strcspn(rest.bytes, "="), length)};
        const char *const *known = errand->steps->parameters;
        while (*known != NULL && !sy_bytes_equal(name, *known)) {
            known++;
        }
        if (*known == NULL && length > 0) {
            return sy_refuse(&errand->refusal, 400,
                             "`%.*s` is not a query parameter of this route.",
                             (int)MIN(name.length, 80), name.bytes);
        }
        rest = sy_bytes_after(rest, MIN(length + 1, rest.length));
    }
    return true;
}

static bool read_wait(sy_errand *errand) {
    sy_name text;
    errand->wait_ms = errand->steps->wait_ms;
    return sy_errand_query(errand, "wait", &text) &&
           (text.text[0] == '\0' || sy_wait_read(text.text, &errand->wait_ms) ||
            sy_refuse(&errand->refusal, 400, "`wait` must be a number of seconds."));
}

static void read_request(sy_offload *offload) {
    sy_errand *errand = SY_CONTAINER(offload, sy_errand, offload);
    errand->is_valid = check_parameters(errand) && read_wait(errand) &&
                       (errand->steps->read == NULL || errand->steps->read(errand));
}

static void start(sy_offload *offload) {
    sy_errand *errand = SY_CONTAINER(offload, sy_errand, offload);
    if (errand->is_valid && (errand->wait_ms == 0 || start_vigil(errand))) {
        submit(errand);
    } else {
        end(errand, false);
    }
}

void sy_errand_begin(sy_exchange *exchange, const sy_errand_steps *steps) {
    sy_errand *errand = calloc(1, MAX(steps->size, sizeof *errand));
    if (errand == NULL) {
        sy_http_refuse_for_memory(exchange);
        return;
    }
    *errand = (sy_errand){
        .exchange = exchange,
        .api = exchange->context,
        .caller = exchange->caller,
        .out = &exchange->reply,
        .status = 200,
        .content_type = "application/json",
        .steps = steps,
        .operation = {.run = run, .done = on_done, .owner = (uint64_t)exchange->caller.account},
    };
    sy_offload_run(errand->api->loop, &errand->offload, exchange->body.length, read_request, start);
}
