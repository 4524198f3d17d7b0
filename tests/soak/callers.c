/* Well-formed requests, each with an answer of its own, so that two replies cannot be swapped. */
#include "protocol/run/request.h"
#include "tests/soak/soak.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* With no descriptors to spare, the server may answer 503 and close before a request has been sent.
 * A reset leaves no port waiting, and ten minutes would use them all. */
static sy_test_reply post(const char *target, const char *body) {
    sy_bytes request = sy_bytes_of(sy_test_format(
        "POST %s HTTP/1.1\r\nHost: test\r\nContent-Length: %zu\r\n\r\n", target, strlen(body)));
    int connection = sy_test_connect(sy_class.server);
    bool is_sent =
        sy_test_try_send(connection, request) && sy_test_try_send(connection, sy_bytes_of(body));
    sy_test_reply reply = sy_test_receive(connection);
    assert_true(is_sent || reply.status == 503);
    sy_test_reset(connection);
    return reply;
}

static bool was_refused(sy_soak_counts *counts, sy_test_reply reply) {
    if (reply.status != 429 && reply.status != 503) {
        return false;
    }
    assert_string_not_equal(sy_test_header(reply, "Retry-After"), "");
    counts->refused++;
    sy_test_sleep_ms(100);
    return true;
}

static void blame_a_victim(sy_soak_counts *counts, const char *message) {
    assert_memory_equal(message, "Worker ", strlen("Worker "));
    for (size_t index = 0; index < counts->harmed; index++) {
        pid_t worker = (pid_t)strtol(message + strlen("Worker "), NULL, 10);
        if (atomic_compare_exchange_strong(&counts->victims[index], &worker, -worker)) {
            counts->lost++;
            return;
        }
    }
    fail_msg("%s But it was not harmed, or has already cost a job.", message);
}

/* The prefix is the path of the run's result in the reply. */
static bool check_run(sy_soak_counts *counts, sy_test_reply reply, const char *prefix,
                      const char *status, unsigned printed) {
    if (was_refused(counts, reply)) {
        return false;
    }
    const char *ending = sy_test_text(reply, sy_test_format("%sstatus", prefix));
    if (strcmp(ending, "internal_error") == 0) {
        blame_a_victim(counts, sy_test_text(reply, sy_test_format("%serrors.0.message", prefix)));
        return false;
    }
    assert_string_equal(ending, status);
    assert_string_equal(sy_test_text(reply, sy_test_format("%sstdout", prefix)),
                        sy_test_format("%u\n", printed));
    counts->right++;
    return true;
}

static unsigned own_number(unsigned round) {
    return (unsigned)getpid() % 1000 + round * 1000;
}

void sy_soak_run(sy_soak_counts *counts, unsigned round) {
    static const struct {
        const char *source;
        const char *members;
        const char *status;
    } heavier[] = {
        {"for (var i = 0; i < 3000000; i = i + 1) {}", "", "ok"},
        {"var all = []; for (var i = 0; i < 100000; i = i + 1) push(all, [i]);", "", "ok"},
        {"while (true) {}", "\"limits\": {\"instructions\": 2e8}", "instruction_limit"},
        {"var s = \"x\"; while (true) s = s + s;", "", "heap_limit"},
        {"fun f() { f(); } f();", "", "stack_limit"},
        {"nil();", "\"profile\": true, \"trace\": {}", "runtime_error"},
    };
    enum { PERIOD = 20 };
    unsigned number = own_number(round);
    size_t kind = round / PERIOD % SY_COUNT_OF(heavier);
    bool is_heavy = round % PERIOD == 0;
    const char *source =
        sy_test_format("print %u; %s", number, is_heavy ? heavier[kind].source : "");
    const char *body = sy_test_program_body("lox", source, is_heavy ? heavier[kind].members : "");
    check_run(counts, post("/v1/run", body), "", is_heavy ? heavier[kind].status : "ok", number);
}

/* A judge tries a lost test again, so a harmed worker must not show here at all. */
void sy_soak_judge(sy_soak_counts *counts, unsigned round) {
    enum { TESTS = 30 };
    sy_buffer tests = {0};
    unsigned wrong = round % TESTS;
    for (unsigned test = 0; test < TESTS; test++) {
        sy_buffer_format(&tests, "%s{\"stdin\": \"%u\", \"expected\": \"%u\"}",
                         test == 0 ? "\"tests\": [" : ",", test, 2 * test + (test == wrong));
    }
    sy_buffer_append_string(&tests, "]");
    const char *source = "for (var i = 0; i < 100000; i = i + 1) {} print readNumber() * 2;";
    sy_test_reply reply =
        post("/v1/judge", sy_test_program_body("lox", source, sy_buffer_string(&tests)));
    sy_buffer_free(&tests);
    if (!was_refused(counts, reply)) {
        assert_int_equal(sy_test_number(reply, "score"), TESTS - 1);
        assert_string_equal(sy_test_text(reply, sy_test_format("tests.%u.verdict", wrong)),
                            "wrong_answer");
        counts->right++;
    }
    sy_test_sleep_ms(100);
}

void sy_soak_store(sy_soak_counts *counts, unsigned round) {
    unsigned number = own_number(round);
    sy_test_reply reply =
        sy_ask(sy_class.teacher, "POST /v1/jobs",
               sy_test_format("{'language': 'lox', 'source': 'print %u;'}", number));
    if (was_refused(counts, reply)) {
        return;
    }
    sy_test_word id = sy_test_word_of(sy_test_text(reply, "id"));
    do {
        reply = sy_get(sy_class.teacher, "/v1/jobs/%s?wait=10", id.text);
    } while (was_refused(counts, reply) || strcmp(sy_test_text(reply, "state"), "done") != 0);
    counts->stored += check_run(counts, reply, "result.", "ok", number);
    sy_test_sleep_ms(50);
}

void sy_soak_send_largest_body(sy_soak_counts *counts, unsigned round) {
    unsigned number = own_number(round);
    sy_buffer body = {0};
    sy_buffer_format(&body,
                     "{\"language\": \"lox\", \"source\": \"print readNumber();\", \"stdin\": \"%u",
                     number);
    sy_buffer_format(&body, "%*s", (int)(SY_MAXIMUM_BODY_BYTES - body.length), "\"}");
    counts->largest +=
        check_run(counts, post("/v1/run", sy_buffer_string(&body)), "", "ok", number);
    sy_buffer_free(&body);
    sy_test_sleep_ms(1000);
}
