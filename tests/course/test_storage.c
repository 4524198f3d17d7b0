/* Storage never keeps a student from handing work in. */
#include "tests/support/course.h"

#define WORDY "print repeat(str(7), 2000);"
#define WORDY_AND_WRONG "print repeat(str(8), 2000);"

/* Ten tests that each expect 2,000 bytes. The last is hidden. */
static void set_wordy_problem(void) {
    char sevens[2001] = "";
    memset(sevens, '7', sizeof sevens - 1);
    sy_buffer body = {0};
    sy_buffer_append_string(&body, "{'title': 'T', 'tests': [");
    for (size_t test = 1; test <= 10; test++) {
        sy_buffer_format(&body, "{'expected': '%s'%s", sevens,
                         test < 10 ? "}," : ", 'hidden': true}]}");
    }
    assert_status(sy_ask(sy_class.teacher, "PUT /v1/problems/double", sy_buffer_string(&body)),
                  201);
    sy_buffer_free(&body);
}

static void expect_true_totals(long long limit) {
    long long total = sy_class_count("SELECT MAX(submission_bytes) FROM accounts");
    assert_int_equal(
        total, sy_class_count("SELECT CAST(SUM(bytes + result_bytes) AS BIGINT) FROM entries"));
    assert_in_range(total, 0, limit);
}

static void test_little_is_kept_of_a_passed_tests_output(void **state) {
    (void)state;
    sy_class_open("");
    set_wordy_problem();
    sy_test_reply passed = sy_class_judge(sy_class.teacher, WORDY);
    assert_int_equal(strlen(sy_test_text(passed, "result.tests.0.stdout")), 256);
    assert_contains(passed.body, "\"stdout_omitted\":1745");
    sy_test_reply failed = sy_class_judge(sy_class.teacher, WORDY_AND_WRONG);
    assert_int_equal(strlen(sy_test_text(failed, "result.tests.0.stdout")), 2001);
    assert_status(sy_ask(sy_class.teacher, "DELETE /v1/problems/double", NULL), 204);
    expect_true_totals(0);
}

static void test_old_results_are_trimmed_to_make_room(void **state) {
    (void)state;
    sy_class_open("--student-storage 100000");
    set_wordy_problem();
    sy_class_judge(sy_class.ada, WORDY);
    for (size_t count = 0; count < 40; count++) {
        assert_reply(sy_class_judge(sy_class.ada, WORDY_AND_WRONG), 200,
                     "{'result': {'trimmed': null}}");
        expect_true_totals(100000);
    }
    /* The best is whole, the oldest of the others has only its total, and a recent one its
     * verdicts. */
    assert_reply(sy_get(sy_class.ada, "/v1/submissions/1"), 200,
                 "{'result': {'score': 10, 'trimmed': null}}");
    assert_reply(sy_get(sy_class.ada, "/v1/submissions/2"), 200,
                 "{'source': '" WORDY_AND_WRONG "', 'score': 0, 'result': {'trimmed': true,"
                 " 'verdict': 'wrong_answer', 'max_score': 10, 'tests': []}}");
    assert_reply(
        sy_get(sy_class.ada, "/v1/submissions/40"), 200,
        "{'result': {'trimmed': true, 'tests': [{'verdict': 'wrong_answer', 'hidden': false,"
        " 'stdout': null}, {}, {}, {}, {}, {}, {}, {}, {}, {'name': '10', 'hidden': null}]}}");
    assert_null(strstr(sy_get(sy_class.teacher, "/v1/submissions/40").body, "stdout"));

    assert_reply(sy_class_await(sy_class.teacher,
                                sy_ask(sy_class.teacher, "POST /v1/problems/double/rejudge", NULL)),
                 200, "{'changes': []}");
    expect_true_totals(100000);
}

static sy_test_reply submit_blanks(int count) {
    sy_buffer body = {0};
    sy_buffer_format(&body, "{'language': 'lox', 'source': '%*s'}", count, "");
    sy_test_reply reply =
        sy_ask(sy_class.ada, "POST /v1/problems/double/submissions", sy_buffer_string(&body));
    sy_buffer_free(&body);
    return reply;
}

static void test_programs_that_fill_the_limit_leave_room_for_ordinary_ones(void **state) {
    (void)state;
    sy_class_open("--student-storage 100000");
    sy_class_set_problem("");
    sy_class_judge(sy_class.ada, "");
    assert_problem(submit_blanks(100001), 429, "100000 bytes");
    assert_status(submit_blanks(100000), 202);
    assert_problem(submit_blanks((64 << 10) + 1), 429, "can still submit");
    assert_reply(sy_class_judge(sy_class.ada, SY_RIGHT), 200, "{'score': 4}");
    size_t taken = 0;
    while (taken < 10 && submit_blanks(64 << 10).status == 202) {
        taken++;
    }
    assert_in_range(taken, 3, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_CLASS_TEST(test_little_is_kept_of_a_passed_tests_output),
        SY_CLASS_TEST(test_old_results_are_trimmed_to_make_room),
        SY_CLASS_TEST(test_programs_that_fill_the_limit_leave_room_for_ordinary_ones),
    };
    return SY_RUN_ON_BOTH_STORES(tests);
}
