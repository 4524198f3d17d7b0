/* Executables as a row of the table of languages. */
#include "server/pool/time_limit.h"
#include "tests/support/guests.h"

static void test_an_executable_is_known_by_its_first_bytes(void **state) {
    (void)state;
    sy_buffer file = sy_test_guest_file("hello");
    sy_language language = SY_LANGUAGE_LOX;
    assert_true(sy_language_of_bytes(file.bytes, file.length, &language));
    assert_int_equal(language, SY_LANGUAGE_ELF);
    sy_buffer_free(&file);
}

static void test_an_executable_runs(void **state) {
    (void)state;
    sy_test_run run = sy_test_run_guest("hello", NULL);
    assert_string_equal(run.transcript, "Hello, RISC-V.\n");
    sy_test_run_free(&run);
}

static void test_the_time_backstop_grows_with_the_instructions_allowed(void **state) {
    (void)state;
    const sy_language_info *info = sy_language_describe(SY_LANGUAGE_ELF);
    sy_run_settings settings = sy_default_run_settings(info->default_limits);
    assert_int_equal(sy_allowed_time_ms(&settings, SY_LANGUAGE_ELF, SY_UNLIMITED), 100000);
    settings.limits.instructions = info->ceilings.instructions;
    assert_int_equal(sy_allowed_time_ms(&settings, SY_LANGUAGE_ELF, SY_UNLIMITED),
                     info->ceilings.time_ms);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_executable_is_known_by_its_first_bytes),
        cmocka_unit_test(test_an_executable_runs),
        cmocka_unit_test(test_the_time_backstop_grows_with_the_instructions_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
