#include "server/monitoring/requests.h"

#include "protocol/json/writer.h"
#include "server/base/log.h"
#include "vm/stackyard.h"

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
    sy_request_monitor *monitor = timer->data;
    if (monitor->unlogged > 0) {
        sy_buffer line = {0};
        sy_log_begin(&line, SY_LOG_INFO, "requests_not_logged");
        sy_json_number(&line, "count", monitor->unlogged);
        sy_log_end(&line);
    }
    monitor->unlogged = monitor->lines_this_second[false] = monitor->lines_this_second[true] = 0;
}

void sy_request_monitor_record(sy_request_monitor *monitor, const sy_exchange *exchange) {
    size_t row = exchange->route == NULL ? monitor->route_count
                                         : (size_t)(exchange->route - monitor->routes);
    monitor->counts[row][exchange->status - SY_FIRST_STATUS]++;
    bool failed = exchange->status >= 500 || exchange->outcome == sy_status_name(SY_INTERNAL_ERROR);
    if (monitor->lines_this_second[failed] == monitor->lines_a_second) {
        monitor->unlogged += monitor->lines_a_second > 0;
        return;
    }
    if (!uv_is_active((uv_handle_t *)&monitor->second)) {
        uv_timer_start(&monitor->second, end_second, 1000, 0); /* A closed timer ignores this. */
    }
    monitor->lines_this_second[failed]++;
    log_request(exchange, failed, uv_now(monitor->second.loop));
}

bool sy_request_monitor_open(sy_request_monitor *monitor, uv_loop_t *loop, const sy_route *routes,
                             uint64_t lines_a_second) {
    *monitor = (sy_request_monitor){.routes = routes, .lines_a_second = lines_a_second};
    while (routes[monitor->route_count].pattern != NULL) {
        monitor->route_count++;
    }
    uv_timer_init(loop, &monitor->second);
    monitor->second.data = monitor;
    monitor->counts = calloc(monitor->route_count + 1, sizeof *monitor->counts);
    return monitor->counts != NULL || sy_complain("out of memory");
}

void sy_request_monitor_close(sy_request_monitor *monitor) {
    end_second(&monitor->second);
    uv_close((uv_handle_t *)&monitor->second, NULL);
}

void sy_request_monitor_free(sy_request_monitor *monitor) {
    free(monitor->counts);
}
