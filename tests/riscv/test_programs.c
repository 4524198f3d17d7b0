/* C and C++ programs print on every tier what they print under qemu. */
#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"
#include "tests/support/tiers.h"

#define INPUT "ada 2\ngrace 1e300\nada 0.1\n"

static void expect_lines_equal(const char *actual, const char *expected) {
    sy_bytes ours = sy_bytes_of(actual);
    for (sy_bytes theirs = sy_bytes_of(expected); ours.length > 0 || theirs.length > 0;) {
        sy_bytes our_line = sy_take_line(&ours);
        sy_bytes their_line = sy_take_line(&theirs);
        if (!sy_bytes_same(our_line, their_line)) {
            print_error("ours: %.*s\nqemu: %.*s\n", (int)our_line.length, our_line.bytes,
                        (int)their_line.length, their_line.bytes);
        }
    }
    assert_true(strcmp(actual, expected) == 0);
}

/* Returns the peak of its memory. */
static uint64_t expect_as_under_qemu(const char *name, int exit_code) {
    sy_module *module = sy_test_guest(name);
    sy_options options = sy_test_guest_options();
    options.input = INPUT;
    options.input_length = strlen(INPUT);
    sy_test_run run = sy_test_run_on_every_tier(module, options);
    sy_scratch_enter(NULL);
    sy_scratch_write("input", INPUT);
    sy_outcome qemu = sy_shell(sy_test_format(
        "qemu-riscv64 -s 128M \"$REPOSITORY\"/" SY_GUEST_DIRECTORY "/%s.elf <input", name));
    sy_scratch_leave(NULL);
    assert_string_equal(sy_test_message(&run), "");
    expect_lines_equal(run.output, qemu.out);
    assert_string_equal(run.error_output, qemu.err);
    assert_int_equal(run.result.exit_code, exit_code);
    assert_int_equal(qemu.exit_code, exit_code);
    uint64_t peak = run.result.stats.peak_heap_bytes;
    sy_test_run_free(&run);
    sy_module_free(module);
    return peak;
}

static void test_the_c_library(void **state) {
    (void)state;
    /* Nearly all of this is the deep recursion's. The array of a gigabyte adds only its corner. */
    assert_in_range(expect_as_under_qemu("c_library", 3), 30 << 20, 40 << 20);
}

static void test_the_cpp_library(void **state) {
    (void)state;
    expect_as_under_qemu("cpp_library", 0);
}

static void test_system_calls_with_good_and_bad_arguments(void **state) {
    (void)state;
    expect_as_under_qemu("linux_calls", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_c_library),
        cmocka_unit_test(test_the_cpp_library),
        cmocka_unit_test(test_system_calls_with_good_and_bad_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
