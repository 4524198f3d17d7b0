/* Gradebooks, the leaderboard and rejudging. */
#include "tests/support/course.h"

#include <signal.h>

#define GRADEBOOK "/v1/problems/double/gradebook"
#define ENDLESS_LIMITS "'limits': {'instructions': 1e15, 'time_ms': 120000}"

static sy_test_reply rejudge(void) {
    return sy_class_await(sy_class.teacher,
                          sy_ask(sy_class.teacher, "POST /v1/problems/double/rejudge", "{}"));
}

static void test_the_best_or_the_last_counts(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("");
    sy_class_judge(sy_class.ada, SY_WRONG);
    sy_class_judge(sy_class.ada, SY_RIGHT);
    sy_class_judge(sy_class.ada, SY_HALF_RIGHT);
    sy_class_judge(sy_class.teacher, SY_RIGHT);
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'warnings': [], 'students': [{'student': 'ada', 'score': 4, 'submission': '2',"
                 " 'attempts': 3, 'status': 'graded', 'note': null},"
                 " {'student': 'bob', 'score': 0, 'status': 'missing', 'verdict': null}]}");
    sy_class_set_problem("'counting': 'last'");
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'score': 2, 'submission': '3'}, {}]}");

    /* A deadline that is moved to before the last submission leaves the one before it counting. */
    sy_class_execute("UPDATE entries SET arrived_at = 1000000000000 + id WHERE id < 3");
    sy_class_set_problem("'counting': 'last', 'due_at': '2020-01-01 00:00Z'");
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'score': 4, 'submission': '2'}, {}]}");
    sy_class_execute("UPDATE entries SET arrived_at = 1600000000000 WHERE id = 2");
    sy_class_set_problem("'due_at': '2020-01-01 00:00Z', 'late': {'penalty': 0.3}");
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'score': 2.8, 'late': true, 'penalty': 0.3}, {}]}");
}

static void test_of_equal_scores_the_one_on_time_counts(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("'due_at': '2020-01-01 00:00Z', 'late': {'penalty': 0.5}");
    sy_class_judge(sy_class.ada, SY_RIGHT);
    sy_class_judge(sy_class.ada, SY_HALF_RIGHT);
    sy_class_execute("UPDATE entries SET arrived_at = 1000000000000 WHERE id = 2");
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'score': 2, 'submission': '2', 'late': false}, {}]}");
}

static void test_names_stay_text_in_a_spreadsheet(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("");
    sy_ask(sy_class.teacher, "PUT /v1/problems/other",
           "{'title': 'T', 'tests': [{'expected': '0'}]}");
    sy_ask(sy_class.admin, "POST /v1/roster", "login;name\n007;=1+1\n12345;Zoë 'Z', Jr\nada;@a\n");
    sy_class_judge(sy_class.ada, SY_HALF_RIGHT);
    sy_class_await(sy_class.ada, sy_ask(sy_class.ada, "POST /v1/problems/other/submissions",
                                        sy_test_program_body("lox", SY_WRONG, "")));
    sy_class_execute("UPDATE entries SET arrived_at = 1000000000000");
    sy_test_reply reply = sy_get(sy_class.teacher, GRADEBOOK ".csv");
    assert_string_equal(sy_test_header(reply, "Content-Type"), "text/csv; charset=utf-8");
    assert_string_equal(
        reply.body,
        sy_test_format(
            "\xEF\xBB\xBFstudent,full_name,email,score,max_score,status,verdict,raw_score,penalty,"
            "late,attempts,submission,submitted_at,revision,cost_model,note\r\n"
            "\"'007\",\"'=1+1\",,0,4,\"missing\",,,,,0,,,,,\r\n"
            "\"12345\",\"Zoë \"\"Z\"\", Jr\",,0,4,\"missing\",,,,,0,,,,,\r\n"
            "\"ada\",\"'@a\",,2,4,\"graded\",\"wrong_answer\",2,0,\"no\",1,\"1\","
            "\"2001-09-09T01:46:40.000Z\",1,%d,\r\n"
            "\"bob\",,,0,4,\"missing\",,,,,0,,,,,\r\n",
            SY_COST_MODEL));
    reply = sy_get(sy_class.teacher, "/v1/gradebook.csv");
    assert_contains(reply.body, "email,\"double\",\"other\",total,max_total,note\r\n\"'007\",");
    assert_contains(reply.body, "\"ada\",\"'@a\",,2,1,3,5,\r\n\"bob\",,,0,0,0,5,\r\n");
}

static void test_old_results_stay_until_a_rejudge_reports_who_changed(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("");
    assert_problem(
        sy_ask(sy_class.teacher, "POST /v1/problems/double/rejudge", "{'student': 'ada'}"), 400,
        "`student`");
    assert_reply(rejudge(), 200, "{'submissions': 0, 'changes': []}");
    sy_class_judge(sy_class.ada, SY_RIGHT);
    sy_class_judge(sy_class.ada, SY_WRONG);
    sy_class_judge(sy_class.bob, SY_HALF_RIGHT);
    sy_ask(sy_class.teacher, "PUT /v1/problems/double",
           "{'title': 'T', 'tests': [{'stdin': '1', 'expected': '2', 'points': 2},"
           " {'stdin': '3', 'expected': '7', 'points': 2}]}");
    sy_class_execute("UPDATE entries SET cost_model = 999 WHERE id = 3");
    assert_reply(sy_get(sy_class.ada, "/v1/submissions/1"), 200, "{'score': 4, 'revision': 1}");
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'revision': 2, 'warnings': ["
                 "'2 students have results from an older revision of the problem.',"
                 "'1 student has results from another cost model.']}");
    assert_contains(sy_get(sy_class.teacher, GRADEBOOK ".csv").body, "revision 1 rather than 2");
    assert_contains(sy_get(sy_class.teacher, "/v1/gradebook.csv").body,
                    "double: Has a stale result, from cost model 999");

    assert_reply(rejudge(), 200,
                 "{'revision': 2, 'submissions': 3, 'remaining': 0,"
                 " 'students': [{'student': 'ada', 'before': 4, 'after': 2}],"
                 " 'changes': [{'submission': '1', 'before': {'verdict': 'accepted', 'score': 4},"
                 " 'after': {'verdict': 'wrong_answer', 'score': 2}}]}");
    assert_reply(sy_get(sy_class.ada, "/v1/submissions/1"), 200,
                 "{'revision': 2, 'result': {'score': 2, 'tests': [{}, {'stdout': '6\\n'}]}}");
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200, "{'warnings': []}");
    assert_reply(rejudge(), 200, "{'submissions': 3, 'students': [], 'changes': []}");
    assert_reply(sy_get(sy_class.teacher, "/v1/rejudges/2"), 200, "{'changes': [{}]}");
}

static void set_points(int points) {
    sy_class_set_problem(sy_test_format("'points': %d", points));
}

static void test_an_old_result_is_never_shown_against_a_new_maximum(void **state) {
    (void)state;
    sy_class_open("");
    set_points(100);
    sy_class_judge(sy_class.ada, SY_RIGHT);
    set_points(10);
    sy_class_judge(sy_class.bob, SY_HALF_RIGHT);
    assert_reply(sy_get(sy_class.ada, "/v1/submissions"), 200,
                 "{'submissions': [{'score': 100, 'max_score': 100, 'out_of_date': true}]}");
    assert_reply(
        sy_get(sy_class.ada, "/v1/problems/double"), 200,
        "{'max_score': 10, 'grade': {'score': 100, 'max_score': 100, 'out_of_date': true}}");
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'score': 100, 'max_score': 100, 'status': 'out_of_date'},"
                 " {'score': 5, 'max_score': 10, 'status': 'graded'}]}");
    assert_contains(sy_get(sy_class.teacher, GRADEBOOK ".csv").body, ",100,100,\"out_of_date\",");
    assert_contains(sy_get(sy_class.teacher, "/v1/gradebook.csv").body,
                    "\"ada\",,,,,10,\"double: Scored 100 of 100 before the points changed.");
    assert_reply(sy_get(sy_class.ada, "/v1/problems/double/leaderboard"), 200,
                 "{'entries': [{'score': 5, 'max_score': 10, 'out_of_date': false},"
                 " {'score': 100, 'max_score': 100, 'out_of_date': true, 'you': true}]}");

    /* The best is the largest share, and then the newest revision's. */
    sy_class_judge(sy_class.ada, SY_HALF_RIGHT);
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'score': 100, 'status': 'out_of_date'}, {}]}");
    sy_class_judge(sy_class.ada, SY_RIGHT);
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'score': 10, 'max_score': 10, 'status': 'graded'}, {}]}");
    assert_reply(rejudge(), 200, "{'students': [], 'changes': [{'submission': '1'}]}");
    assert_reply(sy_get(sy_class.ada, "/v1/submissions/1"), 200,
                 "{'score': 10, 'out_of_date': false}");
}

static void test_a_rejudge_takes_over_work_that_is_running(void **state) {
    (void)state;
    sy_class_open(SY_TEST_ENDLESS_FLAGS "--lease-ms 1000");
    sy_class_set_problem(ENDLESS_LIMITS);
    sy_class_submit(sy_class.ada, "while (true) {}");
    sy_test_server_await_busy_worker(sy_class.server);
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'status': 'pending', 'score': null}, {}]}");
    assert_contains(sy_get(sy_class.teacher, "/v1/gradebook.csv").body, "\"ada\",,,,,4,\"double: ");
    sy_class_set_problem("'limits': {'instructions': 100}");
    assert_reply(rejudge(), 200, "{'submissions': 1, 'changes': []}");
    sy_test_server_await_idle_workers(sy_class.server);
    assert_reply(sy_get(sy_class.ada, "/v1/submissions/1"), 200,
                 "{'verdict': 'instruction_limit', 'revision': 2}");
}

static void test_only_staff_see_why_a_checker_failed(void **state) {
    (void)state;
    static const char *const checkers[] = {"print secret;", "fun secret() { nil(); } secret();",
                                           "print \\'secret\\';", "print secret secret;"};
    sy_class_open("");
    for (size_t index = 0; index < SY_COUNT_OF(checkers); index++) {
        assert_in_range(
            sy_ask(sy_class.teacher, "PUT /v1/problems/double",
                   sy_test_format("{'title': 'T', 'tests': [{'expected': '0'}], 'checker':"
                                  " {'mode': 'program', 'language': 'lox', 'source': '%s'}}",
                                  checkers[index]))
                .status,
            200, 201);
        sy_test_reply own = sy_class_judge(sy_class.ada, SY_WRONG);
        assert_null(strstr(own.body, "secret"));
        assert_reply(own, 200,
                     "{'result': {'tests': [{'verdict': 'checker_error', 'stdout': '0\\n',"
                     " 'feedback': 'The checker failed. An instructor can see why.\\n'}]}}");
        assert_contains(sy_get(sy_class.teacher, "/v1/submissions/%zu", index + 1).body, "secret");
    }
    sy_class_execute("UPDATE results SET student_view = NULL"); /* as version 0.1.0 stored them */
    sy_test_reply stored = sy_get(sy_class.ada, "/v1/submissions/1");
    assert_contains(stored.body, "The checker failed.");
    assert_null(strstr(stored.body, "secret"));
}

static void test_a_fault_is_never_a_mark(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("'checker': {'mode': 'program', 'language': 'lox', 'source': 'nil();'}");
    assert_reply(sy_class_judge(sy_class.ada, SY_RIGHT), 200,
                 "{'verdict': 'checker_error', 'graded': false, 'score': null}");
    assert_reply(sy_get(sy_class.teacher, GRADEBOOK), 200,
                 "{'students': [{'status': 'not_graded', 'score': null}, {}]}");
    assert_reply(sy_get(sy_class.ada, "/v1/problems/double/leaderboard"), 200, "{'entries': []}");
    sy_class_set_problem("");
    assert_reply(rejudge(), 200, "{'students': [{'before': null, 'after': 4}]}");

    sy_class_stop(SIGTERM);
    sy_class_serve("--max-instructions 1000");
    assert_reply(sy_class_judge(sy_class.bob, SY_RIGHT), 200,
                 "{'verdict': 'internal_error', 'graded': false}");
}

static void test_the_leaderboard_ranks_by_score_and_then_by_cost(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("");
    sy_test_word carol = sy_class_enrol("carol", "student");
    sy_class_enrol("dan", "student");
    sy_ask(sy_class.admin, "POST /v1/roster", "login,name\nada,Ada Lovelace\n");
    sy_class_judge(carol, SY_HALF_RIGHT);
    sy_class_judge(sy_class.ada, "var n = readNumber(); var m = n + n; print m + 0;");
    sy_class_judge(sy_class.bob, SY_RIGHT);
    assert_reply(sy_get(sy_class.ada, "/v1/problems/double/leaderboard"), 200,
                 "{'entries': [{'rank': 1, 'student': null, 'submitted_at': null, 'score': 4},"
                 " {'student': 'Ada Lovelace', 'you': true}, {'student': null}]}");
    assert_reply(sy_get(sy_class.teacher, "/v1/problems/double/leaderboard"), 200,
                 "{'entries': [{'student': 'bob'}, {}, {'student': 'carol'}]}");
    assert_reply(sy_class_set_problem("'leaderboard_names': true"), 200,
                 "{'leaderboard': true, 'leaderboard_names': true}");
    assert_reply(sy_get(sy_class.ada, "/v1/problems/double/leaderboard"), 200,
                 "{'entries': [{'rank': 1, 'student': 'bob', 'score': 4, 'you': false},"
                 " {'student': 'Ada Lovelace', 'you': true}, {'rank': 3, 'score': 2}]}");
    sy_class_set_problem("'leaderboard': false, 'leaderboard_names': true");
    assert_status(sy_get(sy_class.ada, "/v1/problems/double/leaderboard"), 403);
    assert_status(sy_get(sy_class.teacher, "/v1/problems/double/leaderboard"), 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_CLASS_TEST(test_the_best_or_the_last_counts),
        SY_CLASS_TEST(test_of_equal_scores_the_one_on_time_counts),
        SY_CLASS_TEST(test_names_stay_text_in_a_spreadsheet),
        SY_CLASS_TEST(test_old_results_stay_until_a_rejudge_reports_who_changed),
        SY_CLASS_TEST(test_an_old_result_is_never_shown_against_a_new_maximum),
        SY_CLASS_TEST(test_a_rejudge_takes_over_work_that_is_running),
        SY_CLASS_TEST(test_only_staff_see_why_a_checker_failed),
        SY_CLASS_TEST(test_a_fault_is_never_a_mark),
        SY_CLASS_TEST(test_the_leaderboard_ranks_by_score_and_then_by_cost),
    };
    return SY_RUN_ON_BOTH_STORES(tests);
}
