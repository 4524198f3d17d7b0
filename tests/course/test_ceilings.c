/* Both sides of each ceiling that a server has by default, and of the bounds on a problem. */
#include "tests/support/course.h"

static sy_test_reply run_under(sy_test_word token, const char *key, long long limit) {
    return sy_ask(
        token, "POST /v1/run",
        sy_test_format("{'language': 'lox', 'source': '', 'limits': {'%s': %lld}}", key, limit));
}

static void test_each_limit_may_reach_its_ceiling(void **state) {
    (void)state;
    static const struct {
        const char *key;
        long long ceilings[2]; /* without a token, and with one */
    } cases[] = {
        {"instructions", {2000000000, 20000000000}},
        {"heap_bytes", {128 << 20, 512 << 20}},
        {"call_depth", {1000000, 1000000}},
        {"output_bytes", {16 << 20, 16 << 20}},
        {"time_ms", {120000, 120000}},
    };
    sy_class_open("");
    for (size_t index = 0; index < SY_COUNT_OF(cases) * 2; index++) {
        sy_test_word token = index % 2 == 0 ? SY_NO_TOKEN : sy_class.ada;
        const char *key = cases[index / 2].key;
        long long ceiling = cases[index / 2].ceilings[index % 2];
        assert_ran(run_under(token, key, ceiling), "ok", "");
        assert_problem(run_under(token, key, ceiling + 1), 400, "over the ceiling");
    }
}

static void test_a_problems_numbers_may_reach_their_bounds(void **state) {
    (void)state;
    static const struct {
        const char *before;
        long long most;
        const char *after;
    } cases[] = {
        {"'max_attempts': ", 1000000, ""},
        {"'due_at': '2030-01-01T00:00:00Z', 'late': {'days': ", 36500, "}"},
        {"'points': ", 1000000000, ""},
    };
    sy_class_open("");
    for (size_t index = 0; index < SY_COUNT_OF(cases) * 2; index++) {
        const char *member =
            sy_test_format("%s%lld%s", cases[index / 2].before,
                           cases[index / 2].most + (long long)(index % 2), cases[index / 2].after);
        assert_status(sy_class_set_problem(member), index == 0 ? 201 : index % 2 == 0 ? 200 : 400);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_CLASS_TEST(test_each_limit_may_reach_its_ceiling),
        SY_CLASS_TEST(test_a_problems_numbers_may_reach_their_bounds),
    };
    return SY_RUN_ON_SQLITE(tests);
}
