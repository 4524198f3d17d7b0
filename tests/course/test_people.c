/* Correcting and removing people, and removing problems. */
#include "tests/support/course.h"

#include <signal.h>

#define GRADEBOOK "/v1/problems/double/gradebook"
#define CORRECT_ADA "PATCH /v1/people/3"
#define ERASE_ADA "DELETE /v1/people/3?erase=true"
#define JOB "{'language': 'lox', 'source': 'print 1;'}"

static void rejudge(void) {
    sy_class_await(sy_class.teacher,
                   sy_ask(sy_class.teacher, "POST /v1/problems/double/rejudge", NULL));
}

static void test_a_correction_keeps_the_token_and_the_work(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("'max_attempts': 1");
    sy_ask(sy_class.teacher, "PUT /v1/problems/double/extensions/ada", "{'extra_attempts': 1}");
    sy_class_judge(sy_class.ada, SY_RIGHT);
    assert_reply(sy_ask(sy_class.admin, CORRECT_ADA, "{'name': 'ADA', 'email': 'a@example.org'}"),
                 200, "{'id': '3', 'name': 'ADA'}");
    assert_reply(sy_ask(sy_class.admin, CORRECT_ADA, "{'name': 'Zoë', 'full_name': 'Zoë Z'}"), 200,
                 "{'name': 'Zoë', 'full_name': 'Zoë Z', 'email': 'a@example.org'}");
    assert_reply(sy_ask(sy_class.admin, CORRECT_ADA, "{'email': ''}"), 200,
                 "{'name': 'Zoë', 'email': null}");
    assert_reply(sy_class_judge(sy_class.ada, SY_WRONG), 200, "{'student': 'Zoë', 'attempt': 2}");
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'student': 'bob'}, {'student': 'Zoë', 'score': 4}]}");
    assert_reply(sy_get(sy_class_enrol("ada", "student"), "/v1/submissions"), 200,
                 "{'submissions': []}");

    assert_problem(sy_ask(sy_class.admin, CORRECT_ADA, "{'name': 'BOB'}"), 409, "\"bob\" is taken");
    assert_problem(sy_ask(sy_class.admin, CORRECT_ADA, "{'name': ' '}"), 400, "cannot be empty");
    assert_problem(sy_ask(sy_class.admin, CORRECT_ADA, "{'email': 1}"), 400, "`email`");
    assert_problem(sy_ask(sy_class.admin, CORRECT_ADA, "{'role': 'instructor'}"), 400, "`role`");
    assert_problem(sy_ask(sy_class.admin, "PATCH /v1/people/1", "{'name': 'x'}"), 409, "admin");
    assert_problem(sy_ask(sy_class.admin, "PATCH /v1/people/99", "{}"), 404, "nobody");
}

static void test_submissions_are_destroyed_only_when_that_is_asked(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("");
    sy_ask(sy_class.admin, CORRECT_ADA, "{'full_name': 'forget her name'}");
    sy_ask(sy_class.teacher, "PUT /v1/problems/double/extensions/ada", "{'extra_attempts': 1}");
    sy_class_judge(sy_class.ada, "print \"forget her work\";");
    sy_class_judge(sy_class.bob, SY_RIGHT);
    sy_class_await(sy_class.ada, sy_ask(sy_class.ada, "POST /v1/jobs", JOB));
    rejudge();
    assert_problem(sy_ask(sy_class.admin, "DELETE /v1/people/3", NULL), 409, "has 1 submission.");
    assert_status(sy_ask(sy_class.admin, "DELETE /v1/people/3?erase=false", NULL), 409);
    assert_problem(sy_ask(sy_class.admin, "DELETE /v1/people/3?erase=1", NULL), 400, "`erase`");
    assert_problem(sy_ask(sy_class.admin, "DELETE /v1/people/1?erase=true", NULL), 409, "admin");
    assert_status(sy_get(sy_class.ada, "/v1/submissions/1"), 200);

    assert_status(sy_ask(sy_class.admin, ERASE_ADA, NULL), 204);
    assert_status(sy_ask(sy_class.admin, ERASE_ADA, NULL), 404);
    assert_status(sy_ask(sy_class.ada, "POST /v1/run", JOB), 401);
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'student': 'bob', 'score': 4}]}");
    assert_reply(sy_get(sy_class.teacher, "/v1/rejudges/1"), 200, "{'submissions': 1}");
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM requests"), 1);
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM results"), 1);
    assert_reply(sy_get(sy_class_enrol("ada", "student"), "/v1/me"), 200, "{'id': '5'}");
    sy_class_stop(SIGTERM);
    assert_shell("grep -r 'forget her' data", 1, "", "");
}

static void test_erasing_someone_stops_their_work(void **state) {
    (void)state;
    sy_class_open(SY_TEST_ENDLESS_FLAGS "--lease-ms 1000");
    sy_class_set_problem("'limits': {'instructions': 1e15, 'time_ms': 120000}");
    for (size_t count = 0; count < 3; count++) {
        sy_class_submit(sy_class.ada, "while (true) {}");
    }
    sy_test_server_await_busy_worker(sy_class.server);
    sy_test_reply started = sy_ask(sy_class.teacher, "POST /v1/problems/double/rejudge", NULL);
    assert_status(sy_ask(sy_class.admin, ERASE_ADA, NULL), 204);
    assert_reply(sy_class_await(sy_class.teacher, started), 200, "{'submissions': 0}");
    sy_test_server_await_idle_workers(sy_class.server);
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM entries"), 0);
}

/* A 503 would mean that one of them had failed a commit that others share. */
static void test_requests_that_cross_a_removal_are_refused(void **state) {
    (void)state;
    int connections[60];
    int removal = -1;
    sy_class_open("");
    for (size_t index = 0; index < SY_COUNT_OF(connections); index++) {
        removal = index == 20 ? sy_ask_begin(sy_class.admin, ERASE_ADA, NULL) : removal;
        connections[index] = sy_ask_begin(sy_class.ada, "POST /v1/jobs", JOB);
    }
    assert_status(sy_ask_finish(removal, ERASE_ADA), 204);
    for (size_t index = 0; index < SY_COUNT_OF(connections); index++) {
        int status = sy_ask_finish(connections[index], "POST /v1/jobs").status;
        assert_true(status == 202 || status == 401);
    }
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM entries"), 0);
}

static void test_an_instructors_trials_do_not_keep_a_problem(void **state) {
    (void)state;
    static const char removal[] = "DELETE /v1/problems/double";
    sy_class_open(SY_TEST_ENDLESS_FLAGS "--lease-ms 1000");
    sy_class_set_problem("'limits': {'instructions': 1e15, 'time_ms': 120000}");
    sy_class_submit(sy_class.teacher, "while (true) {}");
    assert_problem(sy_ask(sy_class.teacher, removal, NULL), 409, "still being judged");
    sy_class_set_problem("'limits': {'instructions': 100}");
    rejudge();
    assert_status(sy_ask(sy_class.teacher, removal, NULL), 204);
    assert_status(sy_get(sy_class.teacher, "/v1/submissions/1"), 404);
    assert_status(sy_get(sy_class.teacher, "/v1/rejudges/1"), 404);
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM revisions"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_CLASS_TEST(test_a_correction_keeps_the_token_and_the_work),
        SY_CLASS_TEST(test_submissions_are_destroyed_only_when_that_is_asked),
        SY_CLASS_TEST(test_erasing_someone_stops_their_work),
        SY_CLASS_TEST(test_requests_that_cross_a_removal_are_refused),
        SY_CLASS_TEST(test_an_instructors_trials_do_not_keep_a_problem),
    };
    return SY_RUN_ON_BOTH_STORES(tests);
}
