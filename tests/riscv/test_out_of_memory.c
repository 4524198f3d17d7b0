/* Fails the host's allocations in turn. The sanitized build finds any leak. */
#include "tests/support/allocations.h"
#include "tests/support/difference.h"
#include "tests/support/expect.h"
#include "tests/support/guests.h"

static sy_test_run load_and_run(const sy_buffer *file, const sy_options *options) {
    sy_module *module = NULL;
    sy_test_run run = {0};
    run.result.status =
        sy_compile(SY_LANGUAGE_ELF, file->bytes, file->length, &module, &run.result.errors);
    if (run.result.status == SY_OK) {
        run = sy_test_run_module(module, options);
        sy_module_free(module);
    }
    return run;
}

/* A failure in the compiler leaves the run to the interpreter, and any other is reported. Later
 * allocations repeat earlier ones, so fewer and fewer of them are tried. */
static void sweep(sy_options options, size_t failures) {
    sy_buffer file = sy_test_guest_file("busy");
    sy_test_run right = load_and_run(&file, &options);
    assert_int_equal(right.result.status, SY_OK);
    size_t reported = 0;
    size_t survived = 0;
    bool failed = true;
    for (size_t spared = 0; failed; spared += 1 + spared / 64) {
        sy_test_fail_allocations(spared, failures);
        sy_test_run run = load_and_run(&file, &options);
        failed = sy_test_restore_allocations();
        if (run.result.status == SY_INTERNAL_ERROR) {
            assert_true(failed);
            reported++;
        } else {
            sy_test_agree(&right, &run, sy_test_format("failure %zu", spared));
            survived++;
        }
        sy_test_run_free(&run);
    }
    assert_true(reported > 10 && survived > 0);
    sy_test_run_free(&right);
    sy_buffer_free(&file);
}

static void test_a_run(void **state) {
    (void)state;
    sweep(sy_test_guest_options(), 1);
    sweep(sy_test_guest_options(), SIZE_MAX);
}

static void test_a_profiled_run_that_compiles_everything(void **state) {
    (void)state;
    sy_options options = sy_test_guest_options();
    options.native = SY_NATIVE_AT_ONCE;
    options.profile = true;
    sweep(options, 1);
}

static void test_a_report_is_whole_or_an_internal_error(void **state) {
    (void)state;
    sy_module *module = sy_test_guest("crashes-compressed");
    sy_options options = sy_test_guest_options();
    options.input = "n";
    options.input_length = 1;
    options.profile = true;
    options.trace = (sy_trace_options){.line = sy_test_guest_line("crashes.c", "load"), .steps = 1};
    uint32_t line = (uint32_t)options.trace.line;
    bool failed = true;
    for (size_t spared = 0; failed; spared++) {
        sy_result result;
        sy_test_fail_allocations(spared, 1);
        sy_run(module, &options, &result);
        failed = sy_test_restore_allocations();
        if (!failed || result.status != SY_INTERNAL_ERROR) {
            assert_int_equal(result.errors.items->line, line);
            assert_int_equal(result.errors.items->trace_count, 3);
            assert_string_equal(result.errors.items->trace[0].function, "load");
            assert_int_equal(result.trace.step_count, 1);
        }
        sy_result_free(&result);
    }
    sy_module_free(module);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_run),
        cmocka_unit_test(test_a_profiled_run_that_compiles_everything),
        cmocka_unit_test(test_a_report_is_whole_or_an_internal_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
