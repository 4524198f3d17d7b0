/* The cost of an executable's functions and lines. */
#include "tests/support/expect.h"
#include "tests/support/guests.h"

static sy_test_run run_profiled(const sy_module *module, const char *input, uint64_t limit,
                                sy_native_mode native) {
    sy_options options = sy_test_guest_options();
    options.limits.instructions = limit;
    options.input = input;
    options.input_length = strlen(input);
    options.native = native;
    options.profile = true;
    return sy_test_run_module(module, &options);
}

static void assert_same_profile(const sy_profile *left, const sy_profile *right) {
    assert_int_equal(left->function_count, right->function_count);
    assert_int_equal(left->line_count, right->line_count);
    for (size_t index = 0; index < left->function_count; index++) {
        assert_string_equal(left->functions[index].name, right->functions[index].name);
        assert_int_equal(left->functions[index].calls, right->functions[index].calls);
        assert_int_equal(left->functions[index].instructions, right->functions[index].instructions);
    }
    for (size_t index = 0; index < left->line_count; index++) {
        assert_int_equal(left->lines[index].line, right->lines[index].line);
        assert_int_equal(left->lines[index].instructions, right->lines[index].instructions);
    }
}

static void assert_sums(const sy_result *result) {
    const sy_profile *profile = &result->profile;
    uint64_t by_function = 0;
    uint64_t by_line = 0;
    for (size_t index = 0; index < profile->function_count; index++) {
        assert_in_range(profile->functions[index].instructions, 1,
                        index == 0 ? UINT64_MAX : profile->functions[index - 1].instructions);
        by_function += profile->functions[index].instructions;
    }
    for (size_t index = 0; index < profile->line_count; index++) {
        assert_int_not_equal(profile->lines[index].instructions, 0);
        by_line += profile->lines[index].instructions;
    }
    assert_int_equal(by_function, result->stats.instructions);
    assert_int_equal(by_line, result->stats.instructions);
}

/* The profile must be the same on both tiers, and sum to the count. The caller frees the run. */
static sy_test_run profile(const char *guest, const char *input, uint64_t limit) {
    sy_module *module = sy_test_guest(guest);
    sy_test_run interpreted = run_profiled(module, input, limit, SY_NATIVE_NEVER);
    assert_sums(&interpreted.result);
    for (int at_once = 0; at_once <= 1; at_once++) {
        sy_test_run native =
            run_profiled(module, input, limit, at_once ? SY_NATIVE_AT_ONCE : SY_NATIVE_WHEN_HOT);
        assert_same_profile(&interpreted.result.profile, &native.result.profile);
        sy_test_run_free(&native);
    }
    sy_module_free(module);
    return interpreted;
}

static sy_function_cost cost_of(const sy_test_run *run, const char *name) {
    for (size_t index = 0; index < run->result.profile.function_count; index++) {
        if (strcmp(run->result.profile.functions[index].name, name) == 0) {
            return run->result.profile.functions[index];
        }
    }
    return (sy_function_cost){0};
}

static uint64_t cost_of_line(const sy_test_run *run, const char *source, const char *comment) {
    uint32_t line = sy_test_guest_line(source, comment);
    for (size_t index = 0; index < run->result.profile.line_count; index++) {
        const sy_line_cost *cost = &run->result.profile.lines[index];
        if (cost->line == line && strstr(cost->file, source) != NULL) {
            return cost->instructions;
        }
    }
    return 0;
}

static void test_a_loop_to_the_first_instruction_is_no_call(void **state) {
    (void)state;
    sy_test_run run = profile("counted", "", SY_UNLIMITED);
    sy_function_cost countdown = cost_of(&run, "countdown");
    assert_int_equal(countdown.calls, 3);
    assert_int_equal(countdown.instructions, 3 * 400);
    assert_string_equal(countdown.file, "tests/riscv/guests/counted.S");
    assert_int_equal(countdown.line, sy_test_guest_line("counted.S", "countdown begins"));
    assert_int_equal(cost_of(&run, "outer").calls, 3);
    assert_int_equal(cost_of(&run, "_start").calls, 1);
    assert_int_equal(cost_of_line(&run, "counted.S", "countdown begins"), 300);
    assert_int_equal(run.result.profile.function_count, 3);
    sy_test_run_free(&run);
}

static void test_calls_are_exact_wherever_a_limit_strikes(void **state) {
    (void)state;
    enum { BEFORE_COUNTDOWN = 6 };
    for (uint64_t limit = 0; limit < 30; limit++) {
        sy_test_run run = profile("counted", "", limit);
        assert_int_equal(cost_of(&run, "countdown").calls, limit > BEFORE_COUNTDOWN);
        sy_test_run_free(&run);
    }
}

static void test_recursion_is_counted_up_to_a_fault(void **state) {
    (void)state;
    sy_test_run run = profile("crashes", "d", SY_UNLIMITED);
    assert_int_equal(run.result.status, SY_RUNTIME_ERROR);
    assert_string_equal(run.result.profile.functions[0].name, "recurse");
    assert_int_equal(run.result.profile.functions[0].calls, 1000001);
    assert_int_equal(cost_of(&run, "main").calls, 1);
    sy_test_run_free(&run);
}

static void test_inlined_library_code_is_charged_to_the_users_line(void **state) {
    (void)state;
    sy_test_run run = profile("throws", "c", SY_UNLIMITED);
    /* All of the function is the inlined `at`, but for making its frame. */
    uint64_t whole = cost_of(&run, "school::Register::checked").instructions;
    assert_in_range(cost_of_line(&run, "throws.cpp", "checked"), whole - 3, whole);
    assert_null(cost_of(&run, "malloc").file);
    assert_int_equal(run.result.profile.lines[0].line, 0);
    sy_test_run_free(&run);
}

static void test_a_profile_sums_however_the_run_ends(void **state) {
    (void)state;
    const char *const cases[][2] = {{"throws", ""},         {"crashes", "w"},
                                    {"crashes", "o"},       {"crashes", "s"},
                                    {"crashes-plain", "i"}, {"crashes-stripped", "q"}};
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        for (uint64_t limit = 3000000; limit > 1000; limit /= 7) {
            sy_test_run run = profile(cases[index][0], cases[index][1], limit);
            assert_int_not_equal(run.result.profile.function_count, 0);
            sy_test_run_free(&run);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_loop_to_the_first_instruction_is_no_call),
        cmocka_unit_test(test_calls_are_exact_wherever_a_limit_strikes),
        cmocka_unit_test(test_recursion_is_counted_up_to_a_fault),
        cmocka_unit_test(test_inlined_library_code_is_charged_to_the_users_line),
        cmocka_unit_test(test_a_profile_sums_however_the_run_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
