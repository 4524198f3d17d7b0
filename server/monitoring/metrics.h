/* Writes a snapshot of the server's figures in Prometheus's text format, version 0.0.4, on the
 * event loop's thread. Every label's value is one of our own constants, so the number of series is
 * bounded and nothing needs escaping. */
#pragma once

#include "server/monitoring/requests.h"
#include "server/pool/builds.h"
#include "server/pool/statistics.h"

#define SY_METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

enum { SY_MONITORED_POOLS = 3 };

typedef struct {
    const sy_request_monitor *requests;
    /* for programs, /v1/judge's checkers and the course's checkers */
    sy_pool_statistics pools[SY_MONITORED_POOLS];
    sy_build_statistics builds;
    const sy_availability *languages;
    sy_budget budget;
    size_t connections;
    int64_t stored_work; /* -1 if the store cannot say */
    bool is_ready;
} sy_metrics;

void sy_metrics_write(sy_buffer *out, const sy_metrics *metrics);
