/* GET /metrics */
#include "server/monitoring/metrics.h"
#include "server/api/api.h"
#include "server/store/queries.h"

typedef struct {
    sy_operation operation;
    sy_exchange *exchange;
    int64_t stored_work;
} scrape;

static bool count_stored_work(sy_operation *operation, sy_database *database) {
    if (!SY_FIND(database, sy_sql_count_queue)) {
        return false;
    }
    ((scrape *)operation)->stored_work = sy_row_integer(database, "count");
    return true;
}

/* If the store fails, only its own figure is left out, since the others matter most just then. */
static void answer(sy_exchange *exchange, int64_t stored_work) {
    const sy_api *api = exchange->context;
    sy_refusal refusal;
    sy_metrics metrics = {
        .requests = api->requests,
        .pools = {sy_pool_statistics_of(api->pool), sy_pool_statistics_of(api->judge->checker_pool),
                  sy_pool_statistics_of(api->course->dispatcher.judge.checker_pool)},
        .builds = sy_builds_statistics(api->builds),
        .languages = &api->languages,
        .budget = *api->http->settings.budget,
        .connections = api->http->connection_count,
        .stored_work = stored_work,
        .is_ready = sy_api_is_ready(api, &refusal),
    };
    sy_metrics_write(&exchange->reply, &metrics);
    sy_http_respond(exchange, 200, SY_METRICS_CONTENT_TYPE);
}

static void on_counted(sy_operation *operation) {
    scrape done = *(scrape *)operation;
    free(operation);
    answer(done.exchange, done.operation.outcome == SY_COMMITTED ? done.stored_work : -1);
}

void sy_handle_metrics(sy_exchange *exchange) {
    const sy_api *api = exchange->context;
    scrape *self = malloc(sizeof *self);
    if (self == NULL) {
        answer(exchange, -1);
        return;
    }
    *self = (scrape){{.run = count_stored_work, .done = on_counted}, exchange, -1};
    self->operation.owner = (uint64_t)exchange->caller.account;
    sy_store_submit(api->course->store, SY_STORE_LOOK_UP, &self->operation);
}
