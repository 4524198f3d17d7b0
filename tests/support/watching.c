#include "tests/support/watching.h"

#include "tests/support/expect.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *sy_test_log(const sy_test_server *server) {
    return sy_shell(sy_test_format("cat %s/log", server->folder)).out;
}

sy_test_reply sy_test_logged(const sy_test_server *server, sy_test_reply reply) {
    static json_t *line;
    char command[256];
    assert_int_equal(strlen(sy_test_header(reply, "X-Request-Id")), 16);
    snprintf(command, sizeof command, "grep '%s.*}$' %s/log", sy_test_header(reply, "X-Request-Id"),
             server->folder);
    sy_outcome found;
    assert_eventually((found = sy_shell(command)).exit_code == 0);
    json_decref(line);
    line = json_loads(found.out, 0, NULL);
    assert_non_null(line);
    return (sy_test_reply){.body = found.out, .json = line};
}

const char *sy_test_metrics(const sy_test_server *server) {
    const char *token =
        sy_shell(sy_test_format("tr -d '\\n' < %s/data/admin-token", server->folder)).out;
    int connection = sy_test_connect(server);
    sy_test_send(
        connection,
        sy_test_format("GET /metrics HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\n\r\n",
                       token));
    sy_test_reply reply = sy_test_receive(connection);
    close(connection);
    assert_int_equal(reply.status, 200);
    return reply.body;
}

long long sy_test_metric(const sy_test_server *server, const char *series) {
    char start[256];
    snprintf(start, sizeof start, "\nstackyard_%s ", series);
    const char *metrics = sy_test_metrics(server);
    assert_contains(metrics, start);
    return strtoll(strstr(metrics, start) + strlen(start), NULL, 10);
}
