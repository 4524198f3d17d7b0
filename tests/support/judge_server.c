#include "tests/support/judge_server.h"

#include "client/net/http.h"
#include "tests/support/expect.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t server;
static sy_http *http;
static sy_exchange exchange;
static sy_judged judged;

pid_t sy_judge_server_start(const char *flags) {
    static const sy_endpoint endpoint = {.address = "unix:socket"};
    const char *line =
        sy_test_format("exec stackyardd --listen unix:socket --data-dir data %s", flags);
    int greeting[2];
    assert_int_equal(pipe2(greeting, O_CLOEXEC), 0);
    server = fork();
    if (server == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(greeting[1], STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", line, NULL);
        _exit(127);
    }
    close(greeting[1]);
    char first = '\0';
    assert_int_equal(read(greeting[0], &first, 1), 1);
    close(greeting[0]);
    assert_true(sy_http_open(&endpoint, &http));
    return server;
}

static void forget_reply(void) {
    sy_judge_result_free(&judged.result);
    sy_buffer_free(&exchange.reply);
}

int sy_judge_server_leave(void **state) {
    int status = 0;
    forget_reply();
    sy_http_close(http);
    http = NULL;
    if (server > 0) {
        kill(server, SIGTERM);
        waitpid(server, &status, 0);
        server = 0;
    }
    return sy_scratch_leave(state) | status;
}

const sy_judged *sy_judge_post(sy_bytes body) {
    forget_reply();
    exchange = (sy_exchange){.method = "POST", .path = "/v1/judge", .body = body};
    sy_exchange *finished = NULL;
    assert_true(sy_http_start(http, &exchange) && sy_http_wait(http, &finished));
    judged.status = exchange.status;
    judged.text = sy_buffer_string(&exchange.reply);
    sy_problem problem;
    if (judged.status == 200 &&
        !sy_judge_result_read_json(sy_buffer_bytes(&exchange.reply), &judged.result, &problem)) {
        fail_msg("%s", problem.detail);
    }
    return &judged;
}

const sy_judge_result *sy_judge_ask(const char *format, ...) {
    char *json = NULL;
    va_list arguments;
    va_start(arguments, format);
    assert_true(vasprintf(&json, format, arguments) >= 0);
    va_end(arguments);
    sy_buffer body = sy_test_quoted(json);
    free(json);
    if (sy_judge_post(sy_buffer_bytes(&body))->status != 200) {
        fail_msg("%s", judged.text);
    }
    sy_buffer_free(&body);
    return &judged.result;
}

const char *sy_judge_feedback(const sy_judge_result *result, size_t test) {
    assert_in_range(test, 0, result->test_count - 1);
    return sy_buffer_string(&result->tests[test].feedback);
}
