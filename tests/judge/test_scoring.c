/* Groups, skips and scores, from given verdicts. */
#include "protocol/judge/scoring.h"
#include "server/judge/cost_share.h"
#include "tests/support/expect.h"
#include "tests/support/judge_forms.h"

#define T(fields) "{'expected': '', " fields "}"
#define ONE "{'expected': ''}"
#define IN(group) T("'group': '" group "'")
#define WORTH(points) T("'points': " #points)

/* Each outcome is what that test's run would give: + accepted, h accepted for half, - wrong. */
static const char *score(const char *json, const char *outcomes) {
    sy_test_problem read;
    sy_test_problem_read(&read, json);
    assert_string_equal(read.refusal.detail, "");
    assert_int_equal(read.problem.test_count, strlen(outcomes));
    sy_judge_result result = {0};
    assert_true(sy_judge_result_start(&result, &read.problem));
    sy_scorer scorer = {.problem = &read.problem, .result = &result};
    for (size_t test = 0; test < result.test_count; test++) {
        sy_mark *mark = &result.tests[test].mark;
        if (sy_scorer_skip(&scorer, test).cause == SY_SKIP_NONE) {
            mark->verdict = outcomes[test] == '-' ? SY_WRONG_ANSWER : SY_ACCEPTED;
            mark->score = outcomes[test] == '-' ? 0 : mark->max_score;
            mark->score /= outcomes[test] == 'h' ? 2 : 1;
        }
        sy_scorer_count(&scorer);
    }
    assert_true(result.max_score == sy_judge_problem_max_score(&read.problem));
    const char *marks = sy_test_marks(&result);
    sy_judge_result_free(&result);
    sy_test_problem_free(&read);
    return marks;
}

#define scores(json, outcomes, total) \
    assert_string_equal(strchr(score(json, outcomes), '=') + 2, total)
#define THREE(fields) "{" fields ", 'tests': [" WORTH(2) "," WORTH(4) "," WORTH(6) "]}"

static void test_each_way_of_combining_scores(void **state) {
    (void)state;
    scores(THREE("'scoring': 'sum'"), "+h-", "4/12");
    scores(THREE("'scoring': 'avg'"), "-h+", "2.66667/4");
    scores(THREE("'scoring': 'min'"), "h++", "1/2");
    scores(THREE("'scoring': 'min'"), "++-", "0/2");
    scores(THREE("'scoring': 'max'"), "++-", "4/6");
    scores(THREE("'scoring': 'all_or_nothing'"), "+++", "12/12");
    scores(THREE("'scoring': 'all_or_nothing'"), "++-", "0/12");
    scores(THREE("'scoring': 'all_or_nothing'"), "++h", "0/12");
}

static void test_points_scale_a_group(void **state) {
    (void)state;
    scores(THREE("'points': 100"), "++-", "50/100");
    scores(THREE("'points': 0"), "+++", "0/0");
    scores(THREE("'points': 30, 'scoring': 'min'"), "h++", "15/30");
    scores("{'points': 5, 'tests': [" WORTH(0) "]}", "+", "5/5");
    scores("{'points': 5, 'tests': [" WORTH(0) "]}", "-", "0/5");
}

static void test_a_failed_group_may_forfeit_its_score(void **state) {
    (void)state;
    scores(THREE("'zero_if_failed': true"), "++-", "0/12");
    scores(THREE("'zero_if_failed': true"), "++h", "9/12");
    scores(THREE("'zero_if_failed': true, 'pass': 'any'"), "+--", "2/12");
}

static void test_samples_need_not_score(void **state) {
    (void)state;
    scores("{'scoring': 'min', 'groups': [{'name': 's', 'scored': false}], 'tests': [" IN(
               "s") "," WORTH(7) "]}",
           "-+", "7/7");
}

static void test_a_stop_skips_only_the_rest_of_its_group(void **state) {
    (void)state;
    assert_string_equal(score("{'groups': [{'name': 'a', 'stop_at_first_failure': true},"
                              "{'name': 'b', 'stop_at_first_failure': true}], 'tests': [" IN(
                                  "a") "," IN("a") "," IN("a") "," IN("b") "," ONE "]}",
                              "+-+++"),
                        "accepted wrong_answer skipped accepted accepted = 3/5");
}

#define NESTED(inner)                                                               \
    "{'stop_at_first_failure': true, 'groups': [{'name': 'outer', 'points': 10}, {" \
    "'name': 'inner', 'group': 'outer'" inner                                       \
    "}], 'tests': [" IN("inner") "," IN("inner") "," IN("outer") "," ONE "]}"

static void test_a_stop_waits_for_the_failing_member_to_end(void **state) {
    (void)state;
    assert_string_equal(score(NESTED(", 'scoring': 'min'"), "-+++"),
                        "wrong_answer accepted accepted skipped = 5/11");
    assert_string_equal(score(NESTED(", 'scoring': 'max', 'pass': 'any'"), "-+++"),
                        "wrong_answer accepted accepted accepted = 11/11");
    assert_string_equal(score(NESTED(", 'scoring': 'max', 'pass': 'any'"), "--++"),
                        "wrong_answer wrong_answer accepted skipped = 5/11");
    assert_string_equal(score(NESTED(", 'scoring': 'max', 'pass': 'always'"), "--++"),
                        "wrong_answer wrong_answer accepted accepted = 6/11");
}

static void test_requirements_pass_along_a_chain(void **state) {
    (void)state;
    const char *chain = "{'groups': [{'name': 'a'}, {'name': 'b', 'requires': ['a'], 'pass': "
                        "'always'}, {'name': 'c', 'requires': ['b']}, {'name': 'd', 'group': 'c'}],"
                        "'tests': [" IN("a") "," IN("b") "," IN("d") "," ONE "]}";
    assert_string_equal(score(chain, "h+++"), "accepted accepted accepted accepted = 3.5/4");
    assert_string_equal(score(chain, "-+++"), "wrong_answer skipped skipped accepted = 1/4");
}

static void test_cost_earns_the_best_tier_that_it_meets(void **state) {
    (void)state;
    sy_judge_settings settings = {.cost = {{1000, SY_UNLIMITED, 0.5}, {100, 50, 1}}};
    assert_true(sy_cost_share(&settings, &(sy_stats){.instructions = 5000}) == 1);
    settings.cost_count = 2;
    assert_true(sy_cost_share(&settings, &(sy_stats){.instructions = 100, .peak_heap_bytes = 50}) ==
                1);
    assert_true(sy_cost_share(&settings, &(sy_stats){.instructions = 100, .peak_heap_bytes = 51}) ==
                0.5);
    assert_true(sy_cost_share(&settings, &(sy_stats){.instructions = 101}) == 0.5);
    assert_true(sy_cost_share(&settings, &(sy_stats){.instructions = 1001}) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_way_of_combining_scores),
        cmocka_unit_test(test_points_scale_a_group),
        cmocka_unit_test(test_a_failed_group_may_forfeit_its_score),
        cmocka_unit_test(test_samples_need_not_score),
        cmocka_unit_test(test_a_stop_skips_only_the_rest_of_its_group),
        cmocka_unit_test(test_a_stop_waits_for_the_failing_member_to_end),
        cmocka_unit_test(test_requirements_pass_along_a_chain),
        cmocka_unit_test(test_cost_earns_the_best_tier_that_it_meets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
