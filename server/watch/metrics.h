/* Prometheus's text format, version 0.0.4. Every label's value is one of our own constants, so the
 * number of series is bounded and nothing needs escaping. */
#ifndef SY_SERVER_WATCH_METRICS_H
#define SY_SERVER_WATCH_METRICS_H

#include "server/pool/statistics.h"
#include "server/watch/requests.h"

#define SY_METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

enum { SY_WATCHED_POOLS = 3 };

typedef struct {
    const sy_request_watch *requests;
    sy_pool_statistics pools[SY_WATCHED_POOLS]; /* programs, callers' checkers, the course's */
    sy_budget budget;
    size_t connections;
    int64_t stored_work; /* -1 if the store cannot say */
    bool is_ready;
} sy_metrics;

void sy_metrics_write(sy_buffer *out, const sy_metrics *metrics);

#endif
