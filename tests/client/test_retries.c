/* submit, with an unreliable relay between it and its server. */
#include "tests/support/classroom.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define RELAYED \
    "STACKYARD_TOKEN=$(cat course/admin-token) stackyard submit sum right.lox --server unix:relay"

/* What the relay does with a connection's reply: one of these two, or it sends other text
 * instead. */
static const char PASS[] = "pass";
static const char LOSE[] = "lose";
#define BUSY(seconds) \
    "HTTP/1.1 429 Too Many Requests\r\nRetry-After: " #seconds "\r\nContent-Length: 0\r\n\r\n"

static int connect_to(const sy_test_server *course) {
    uint16_t port = (uint16_t)strtoul(strrchr(course->address, ':') + 1, NULL, 10);
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(server, (struct sockaddr *)&address, sizeof address) != 0) {
        _exit(1);
    }
    return server;
}

static void relay(int client, int server, const char *action) {
    struct pollfd ends[] = {{client, POLLIN, 0}, {server, POLLIN, 0}};
    char bytes[4096];
    while (poll(ends, 2, -1) > 0) {
        bool is_reply = ends[1].revents != 0;
        ssize_t count = read(is_reply ? server : client, bytes, sizeof bytes);
        if (count <= 0 || (is_reply && action == LOSE)) {
            break;
        }
        if (is_reply && action != PASS) {
            send(client, action, strlen(action), MSG_NOSIGNAL);
            break;
        }
        send(is_reply ? client : server, bytes, (size_t)count, MSG_NOSIGNAL);
    }
    close(server);
    close(client);
}

/* The server gets every request, whatever reply the client gets. The list of actions ends with
 * NULL. */
static sy_outcome submit_through(const sy_test_server *course, const char *const *actions) {
    assert_says("stackyard problem push sum", "created");
    struct sockaddr_un address = {AF_UNIX, "relay"};
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 4), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (;; actions += *actions != NULL) {
            int client = accept(listener, NULL, NULL);
            relay(client, connect_to(course), *actions != NULL ? *actions : PASS);
        }
    }
    close(listener);
    sy_outcome outcome = sy_shell(RELAYED);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return outcome;
}

static void test_lost_replies_cost_no_second_attempt(void **state) {
    sy_outcome outcome = submit_through(*state, (const char *[]){LOSE, PASS, LOSE, NULL});
    assert_contains(outcome.err, "(trying again in 1 s)");
    assert_contains(outcome.out, "accepted, score 10/10");
    assert_int_equal(outcome.exit_code, 0);
    assert_says("stackyard submit sum right.lox", "submission 2: attempt 2 ");
}

static void test_it_waits_as_long_as_it_is_asked(void **state) {
    sy_outcome outcome = submit_through(*state, (const char *[]){BUSY(2), NULL});
    assert_contains(outcome.err, "(trying again in 2 s)");
    assert_contains(outcome.out, "submission 1: attempt 1 ");
    assert_int_equal(outcome.exit_code, 0);
}

static void test_it_does_not_wait_an_hour(void **state) {
    sy_outcome outcome = submit_through(*state, (const char *[]){BUSY(3600), NULL});
    assert_contains(outcome.err, "it asks for a wait of 3600 s");
    assert_int_equal(outcome.exit_code, 74);
}

static void test_work_that_is_in_is_said_to_be(void **state) {
    sy_outcome outcome = submit_through(*state, (const char *[]){PASS, BUSY(3600), NULL});
    assert_contains(outcome.err, "safely in; see its result later with 'stackyard submission 1'");
    assert_int_equal(outcome.exit_code, 74);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_CLASSROOM_TEST(test_lost_replies_cost_no_second_attempt),
        SY_CLASSROOM_TEST(test_it_waits_as_long_as_it_is_asked),
        SY_CLASSROOM_TEST(test_it_does_not_wait_an_hour),
        SY_CLASSROOM_TEST(test_work_that_is_in_is_said_to_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
