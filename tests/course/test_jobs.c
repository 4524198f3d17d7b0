/* Stored jobs, waiting for them, and the limits on each token. */
#include "tests/support/course.h"

#include <signal.h>
#include <stdlib.h>

#define POST "POST /v1/jobs"
#define SMALL "{'language': 'lox', 'source': 'print readLine();', 'stdin': 'hi'}"

static bool is_in_state(const char *id, const char *state) {
    return strcmp(sy_test_text(sy_get(sy_class.admin, "/v1/jobs/%s", id), "state"), state) == 0;
}

static void test_a_job_is_a_stored_run(void **state) {
    (void)state;
    sy_class_open("");
    assert_reply(sy_class_await(sy_class.ada, sy_ask(sy_class.ada, POST, SMALL)), 200,
                 "{'id': '1', 'status': 'ok', 'result': {'stdout': 'hi\\n', 'exit_code': 0}}");
    assert_reply(
        sy_class_await(sy_class.ada, sy_ask(sy_class.ada, POST,
                                            "{'language': 'assembly', 'source': 'a: JUMP a',"
                                            " 'limits': {'instructions': 50, 'heap_bytes': 5e8}}")),
        200, "{'result': {'status': 'instruction_limit', 'stats': {'instructions': 50}}}");
    assert_problem(sy_ask(sy_class.ada, POST, "{'language': 'lox'}"), 400, "`source`");
    assert_problem(sy_get(sy_class.ada, "/v1/jobs/1?wait=soon"), 400, "`wait`");
    assert_status(sy_get(sy_class.bob, "/v1/jobs/1"), 404);
    assert_status(sy_get(sy_class.ada, "/v1/submissions/1"), 404);
    assert_reply(sy_get(sy_class.ada, "/v1/jobs?status=ok"), 200, "{'jobs': [{'id': '1'}]}");
    assert_reply(sy_get(sy_class.bob, "/v1/jobs"), 200, "{'jobs': []}");

    assert_status(sy_ask(sy_class.ada, "DELETE /v1/jobs/1", NULL), 204);
    assert_status(sy_ask(sy_class.admin, "DELETE /v1/jobs/2", NULL), 204);
    assert_reply(sy_get(sy_class.ada, "/v1/me"), 200, "{'storage': {'job_bytes': 0}}");
    assert_reply(sy_ask(sy_class.ada, POST, SMALL), 202, "{'id': '3'}");
}

static void test_waiting_ends_with_the_job_or_the_time(void **state) {
    (void)state;
    static const char wait[] = "GET /v1/jobs/1?wait=1000";
    sy_class_open(SY_TEST_ENDLESS_FLAGS);
    sy_ask(sy_class.ada, POST, SY_TEST_ENDLESS_BODY);
    sy_test_server_await_busy_worker(sy_class.server);
    int waiting = sy_ask_begin(sy_class.ada, wait, NULL);
    int leaving = sy_ask_begin(sy_class.ada, wait, NULL);
    assert_reply(sy_get(sy_class.ada, "/v1/jobs/1?wait=0.05"), 200,
                 "{'state': 'running', 'result': null}");
    sy_test_reset(leaving);
    assert_false(sy_test_has_input(waiting));
    assert_reply(sy_ask(sy_class.ada, "DELETE /v1/jobs/1", NULL), 200,
                 "{'state': 'done', 'result': {'status': 'cancelled'}}");
    assert_reply(sy_ask_finish(waiting, wait), 200, "{'status': 'cancelled'}");
    sy_test_server_await_idle_workers(sy_class.server);
}

static void test_a_cancelled_job_keeps_its_output_and_counts(void **state) {
    (void)state;
    sy_class_open(SY_TEST_ENDLESS_FLAGS);
    sy_ask(sy_class.ada, POST, SY_CHATTY_ENDLESS_JOB);
    sy_test_server_await_busy_worker(sy_class.server);
    sy_test_reply cancelled = sy_ask(sy_class.ada, "DELETE /v1/jobs/1", NULL);
    assert_reply(cancelled, 200, "{'status': 'cancelled', 'result': {'stdout': '7\\n'}}");
    assert_null(strstr(cancelled.body, "\"instructions\":0"));
    assert_string_equal(sy_get(sy_class.ada, "/v1/jobs/1").body, cancelled.body);
}

static void test_a_job_whose_server_is_silent_is_still_cancelled(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_await(sy_class.ada, sy_ask(sy_class.ada, POST, SMALL));
    sy_class_execute("UPDATE entries SET pending = 1;"
                     "INSERT INTO queue VALUES (1, 3, 1, 1, 99, 9000000000000)");
    assert_reply(sy_ask(sy_class.ada, "DELETE /v1/jobs/1", NULL), 200, "{'status': 'cancelled'}");
}

static void test_one_backlog_holds_nobody_else_up(void **state) {
    (void)state;
    sy_class_open(SY_TEST_ENDLESS_FLAGS);
    sy_class_set_problem("");
    for (size_t count = 0; count < 100; count++) {
        assert_status(sy_ask(sy_class.ada, POST, SY_TEST_ENDLESS_BODY), 202);
    }
    sy_class_await(sy_class.bob, sy_ask(sy_class.bob, POST, SMALL));
    sy_class_judge(sy_class.ada, SY_RIGHT);
    assert_reply(sy_get(sy_class.ada, "/v1/jobs?state=running"), 200,
                 "{'jobs': [{'id': '2'}, {'id': '1'}]}");
    assert_reply(sy_ask(sy_class.ada, "DELETE /v1/jobs/3", NULL), 200, "{'status': 'cancelled'}");
    sy_ask(sy_class.ada, "DELETE /v1/jobs/1", NULL);
    assert_eventually(is_in_state("4", "running"));
    assert_true(is_in_state("5", "queued"));
}

static void test_stopping_puts_running_work_back(void **state) {
    (void)state;
    static const char wait[] = "GET /v1/jobs/1?wait=60";
    sy_class_open(SY_TEST_ENDLESS_FLAGS "--lease-ms 600000 --drain-ms 600000");
    sy_class_set_problem("'limits': {'instructions': 1e15, 'time_ms': 120000}");
    sy_ask(sy_class.ada, POST, SY_TEST_ENDLESS_BODY);
    sy_class_submit(sy_class.ada, "while (true) {}");
    int waiting = sy_ask_begin(sy_class.ada, wait, NULL);
    sy_test_server_await_busy_worker(sy_class.server);
    sy_class_stop(SIGTERM);
    assert_reply(sy_ask_finish(waiting, wait), 200, "{'result': null}");
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM queue WHERE lease_until = 0"), 2);
    sy_class_serve(SY_TEST_ENDLESS_FLAGS);
    assert_eventually(is_in_state("1", "running"));
}

static void test_a_lease_is_kept_while_the_job_runs(void **state) {
    (void)state;
    sy_class_open(SY_TEST_ENDLESS_FLAGS "--lease-ms 1000");
    sy_ask(sy_class.ada, POST, SY_TEST_ENDLESS_BODY);
    assert_eventually(is_in_state("1", "running"));
    long long claim = sy_class_count("SELECT claim FROM queue");
    long long lease = sy_class_count("SELECT lease_until FROM queue");
    assert_eventually(sy_class_count("SELECT lease_until FROM queue") > lease);
    assert_int_equal(sy_class_count("SELECT claim FROM queue"), claim);
}

static void test_jobs_expire_and_submissions_do_not(void **state) {
    (void)state;
    static const char keyed[] = POST "\nIdempotency-Key: k";
    sy_class_open("--job-expiry-seconds 1 --lease-ms 1000");
    sy_class_set_problem("");
    sy_class_judge(sy_class.ada, SY_RIGHT);
    sy_ask(sy_class.ada, keyed, SMALL);
    assert_eventually(sy_get(sy_class.ada, "/v1/jobs/2").status == 404);
    assert_reply(sy_ask(sy_class.ada, keyed, SMALL), 202, "{'id': '3'}");
    assert_eventually(sy_class_count("SELECT COUNT(*) FROM requests") == 1);
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM results"), 1);
    long long bytes =
        sy_class_count("SELECT CAST(23 + 2 * LENGTH(student_view) + 1024 AS BIGINT) FROM results");
    sy_class_await(sy_class.teacher,
                   sy_ask(sy_class.teacher, "POST /v1/problems/double/rejudge", NULL));
    assert_reply(sy_get(sy_class.ada, "/v1/me"), 200,
                 sy_test_format("{'storage': {'job_bytes': 0, 'submission_bytes': %lld,"
                                " 'limit_bytes': 268435456}}",
                                bytes));
    assert_status(sy_get(sy_class.ada, "/v1/submissions/1"), 200);
}

static void test_each_token_has_a_rate(void **state) {
    (void)state;
    sy_class_open("--student-rate 2");
    sy_class_set_problem("");
    assert_status(sy_ask(sy_class.ada, POST, SMALL), 202);
    assert_status(sy_class_submit(sy_class.ada, SY_RIGHT), 202);
    sy_test_reply refused = sy_class_submit(sy_class.ada, SY_RIGHT);
    assert_problem(refused, 429, "at most 2");
    assert_in_range(strtol(sy_test_header(refused, "Retry-After"), NULL, 10), 2, 31);
    assert_status(sy_ask(sy_class.bob, POST, SMALL), 202);
    assert_status(sy_ask(sy_class.ada, "POST /v1/run", SMALL), 200);
    sy_class_execute("UPDATE accounts SET rate_clock = rate_clock - 30000000");
    assert_reply(sy_class_submit(sy_class.ada, SY_RIGHT), 202, "{'attempt': 2}");
}

static void test_each_token_has_its_storage(void **state) {
    (void)state;
    sy_class_open("--student-storage 200");
    sy_class_set_problem("");
    sy_class_await(sy_class.ada, sy_ask(sy_class.ada, POST, SMALL));
    assert_problem(sy_ask(sy_class.ada, POST, SMALL), 429, "stored jobs");
    assert_status(sy_class_submit(sy_class.ada, SY_RIGHT), 202);
    sy_ask(sy_class.ada, "DELETE /v1/jobs/1", NULL);
    assert_status(sy_ask(sy_class.ada, POST, SMALL), 202);
}

static void test_queued_jobs_cannot_fill_the_disk(void **state) {
    (void)state;
    static const char large[] = "{'language': 'lox', 'source': 'write(repeat(str(1), 60000));'}";
    sy_class_open(SY_TEST_ENDLESS_FLAGS "--student-storage 100000");
    for (size_t count = 0; count < 8; count++) {
        const char *body = count < 2 ? SY_TEST_ENDLESS_BODY : count < 7 ? large : SMALL;
        assert_status(sy_ask(sy_class.ada, POST, body), 202);
    }
    sy_ask(sy_class.ada, "DELETE /v1/jobs/1", NULL);
    assert_reply(sy_get(sy_class.ada, "/v1/jobs/8?wait=55"), 200, "{'status': 'ok'}");
    assert_reply(sy_get(sy_class.ada, "/v1/jobs?status=output_limit"), 200,
                 "{'jobs': [{'id': '7'}, {'id': '6'}, {'id': '5'}]}");
    assert_int_equal(strlen(sy_test_text(sy_get(sy_class.ada, "/v1/jobs/4"), "result.stdout")),
                     60000);
    assert_contains(sy_get(sy_class.ada, "/v1/jobs/5").body, "The result was not kept");
}

static void test_only_so_many_submissions_may_wait(void **state) {
    (void)state;
    sy_class_open(SY_TEST_ENDLESS_FLAGS "--student-rate 3");
    sy_class_set_problem("'limits': {'instructions': 1e15, 'time_ms': 120000}");
    for (size_t count = 0; count < 3; count++) {
        assert_status(sy_class_submit(sy_class.ada, "while (true) {}"), 202);
    }
    sy_class_execute("UPDATE accounts SET rate_clock = 0");
    assert_problem(sy_class_submit(sy_class.ada, SY_RIGHT), 429, "at most 3 submissions waiting");
    assert_status(sy_class_submit(sy_class.bob, SY_RIGHT), 202);
}

static void test_an_instructor_may_post_a_thousand_at_once(void **state) {
    (void)state;
    int connections[250];
    sy_class_open("");
    for (size_t wave = 0; wave < 4; wave++) {
        for (size_t index = 0; index < SY_COUNT_OF(connections); index++) {
            connections[index] = sy_ask_begin(sy_class.teacher, POST, SMALL);
        }
        for (size_t index = 0; index < SY_COUNT_OF(connections); index++) {
            assert_status(sy_ask_finish(connections[index], POST), 202);
        }
    }
    sy_class_await_all();
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM entries WHERE verdict = 'ok'"), 1000);
}

static void test_work_waits_for_room_in_a_small_server(void **state) {
    (void)state;
    sy_class_open("--queue-limit 4 --workers 1 --memory-budget 16MiB --max-heap-bytes 1MiB");
    sy_class_set_problem("");
    for (size_t count = 0; count < 20; count++) {
        assert_status(sy_class_submit(sy_class.teacher, SY_RIGHT), 202);
        assert_status(sy_ask(sy_class.teacher, POST, SMALL), 202);
    }
    sy_class_await_all();
    assert_int_equal(
        sy_class_count("SELECT COUNT(*) FROM entries WHERE verdict IN ('ok', 'accepted')"), 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_CLASS_TEST(test_a_job_is_a_stored_run),
        SY_CLASS_TEST(test_waiting_ends_with_the_job_or_the_time),
        SY_CLASS_TEST(test_a_cancelled_job_keeps_its_output_and_counts),
        SY_CLASS_TEST(test_a_job_whose_server_is_silent_is_still_cancelled),
        SY_CLASS_TEST(test_one_backlog_holds_nobody_else_up),
        SY_CLASS_TEST(test_stopping_puts_running_work_back),
        SY_CLASS_TEST(test_a_lease_is_kept_while_the_job_runs),
        SY_CLASS_TEST(test_jobs_expire_and_submissions_do_not),
        SY_CLASS_TEST(test_each_token_has_a_rate),
        SY_CLASS_TEST(test_each_token_has_its_storage),
        SY_CLASS_TEST(test_queued_jobs_cannot_fill_the_disk),
        SY_CLASS_TEST(test_only_so_many_submissions_may_wait),
        SY_CLASS_TEST(test_an_instructor_may_post_a_thousand_at_once),
        SY_CLASS_TEST(test_work_waits_for_room_in_a_small_server),
    };
    return SY_RUN_ON_BOTH_STORES(tests);
}
