/* Counts every request that is answered, and logs as many as the rate allows.
 *
 * A line names the route and never the path, a header, the body or a refusal's words, since any of
 * those may hold a token or source. */
#ifndef SY_SERVER_WATCH_REQUESTS_H
#define SY_SERVER_WATCH_REQUESTS_H

#include "server/http/exchange.h"

#include <uv.h>

enum { SY_FIRST_STATUS = 200, SY_STATUS_RANGE = 400 };

typedef struct {
    const sy_route *routes;
    size_t route_count;
    /* By route, with one more row for requests that had none, and then by status. */
    uint64_t (*counts)[SY_STATUS_RANGE];

    uv_timer_t second; /* runs from the first line of each second's allowance */
    uint64_t lines_a_second;
    uint64_t lines_this_second[2]; /* failures have their own allowance, so a rush hides none */
    uint64_t unlogged;
} sy_request_watch;

/* Says why, if it fails. Either way it must be closed. */
bool sy_request_watch_open(sy_request_watch *watch, uv_loop_t *loop, const sy_route *routes,
                           uint64_t lines_a_second);
void sy_request_watch_note(sy_request_watch *watch, const sy_exchange *exchange);
/* Requests that end later are still counted. */
void sy_request_watch_close(sy_request_watch *watch);
/* Once the loop has ended. */
void sy_request_watch_free(sy_request_watch *watch);

#endif
