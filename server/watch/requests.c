#include "server/watch/requests.h"

#include "protocol/json/writer.h"
#include "server/base/log.h"
#include "vm/stackyard.h"

#include <stdlib.h>

static void write_address(sy_buffer *line, const struct sockaddr_storage *peer) {
    static const char mapped[] = "::ffff:";
    char text[INET6_ADDRSTRLEN] = "unix";
    if (peer->ss_family != AF_UNIX) {
        uv_ip_name((const struct sockaddr *)peer, text, sizeof text);
    }
    bool is_mapped = strncmp(text, mapped, strlen(mapped)) == 0 && strchr(text, '.') != NULL;
    sy_json_string(line, "address", text + (is_mapped ? strlen(mapped) : 0));
}

static void log_request(const sy_exchange *exchange, bool failed, uint64_t now) {
    sy_buffer line = {0};
    sy_log_begin(&line, failed ? SY_LOG_ERROR : SY_LOG_INFO, "request");
    sy_json_text(&line, "request_id", (sy_bytes){exchange->id, sizeof exchange->id});
    write_address(&line, exchange->peer);
    sy_json_number_unless(&line, "account", (uint64_t)exchange->caller.account, 0);
    if (exchange->method != NULL) {
        sy_json_string(&line, "method", exchange->method);
    }
    if (exchange->route != NULL) {
        sy_json_string(&line, "route", exchange->route->pattern);
    }
    sy_json_number(&line, "status", (uint64_t)exchange->status);
    if (exchange->outcome != NULL) {
        sy_json_string(&line, "outcome", exchange->outcome);
    }
    sy_json_number(&line, "duration_ms", now - exchange->began_at);
    sy_log_end(&line);
}

static void end_second(uv_timer_t *timer) {
    sy_request_watch *watch = timer->data;
    if (watch->unlogged > 0) {
        sy_buffer line = {0};
        sy_log_begin(&line, SY_LOG_INFO, "requests_not_logged");
        sy_json_number(&line, "count", watch->unlogged);
        sy_log_end(&line);
    }
    watch->unlogged = watch->lines_this_second[false] = watch->lines_this_second[true] = 0;
}

void sy_request_watch_note(sy_request_watch *watch, const sy_exchange *exchange) {
    size_t row =
        exchange->route == NULL ? watch->route_count : (size_t)(exchange->route - watch->routes);
    watch->counts[row][exchange->status - SY_FIRST_STATUS]++;
    bool failed = exchange->status >= 500 || exchange->outcome == sy_status_name(SY_INTERNAL_ERROR);
    if (watch->lines_this_second[failed] == watch->lines_a_second) {
        watch->unlogged += watch->lines_a_second > 0;
        return;
    }
    if (!uv_is_active((uv_handle_t *)&watch->second)) {
        uv_timer_start(&watch->second, end_second, 1000, 0); /* which a closed timer refuses */
    }
    watch->lines_this_second[failed]++;
    log_request(exchange, failed, uv_now(watch->second.loop));
}

bool sy_request_watch_open(sy_request_watch *watch, uv_loop_t *loop, const sy_route *routes,
                           uint64_t lines_a_second) {
    *watch = (sy_request_watch){.routes = routes, .lines_a_second = lines_a_second};
    while (routes[watch->route_count].pattern != NULL) {
        watch->route_count++;
    }
    uv_timer_init(loop, &watch->second);
    watch->second.data = watch;
    watch->counts = calloc(watch->route_count + 1, sizeof *watch->counts);
    return watch->counts != NULL || sy_complain("out of memory");
}

void sy_request_watch_close(sy_request_watch *watch) {
    end_second(&watch->second);
    uv_close((uv_handle_t *)&watch->second, NULL);
}

void sy_request_watch_free(sy_request_watch *watch) {
    free(watch->counts);
}
