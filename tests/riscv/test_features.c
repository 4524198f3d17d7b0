/* What an executable may ask for with its note. */
#include "tests/support/shell.h"
#include "tests/support/tiers.h"

/* Loads the guest with other features in its note. */
static sy_status load_with(uint32_t features, sy_module **module, sy_errors *errors) {
    static const char name[12] = "Stackyard";
    sy_buffer file = sy_test_guest_file("features");
    char *note = memmem(file.bytes, file.length, name, sizeof name);
    memcpy(note + sizeof name, &features, sizeof features);
    sy_status status = sy_compile(SY_LANGUAGE_ELF, file.bytes, file.length, module, errors);
    sy_buffer_free(&file);
    return status;
}

static void test_a_hint_gives_the_librarys_result_and_flags_or_changes_nothing(void **state) {
    (void)state;
    sy_module *module = sy_test_guest("features");
    sy_test_expect_guest(module, "hints", "most were done\n");
    sy_module_free(module);
}

static void test_division_traps_as_on_x86(void **state) {
    (void)state;
    sy_module *module = sy_test_guest("features");
    sy_test_expect_guest(module, "int by zero", "! Division by zero.");
    sy_test_expect_guest(module, "long by zero", "! Division by zero.");
    sy_test_expect_guest(module, "int overflow", "! Overflow in dividing -2147483648 by -1.");
    sy_test_expect_guest(module, "long overflow",
                         "! Overflow in dividing -9223372036854775808 by -1.");
    sy_module_free(module);
}

static void test_neither_happens_unasked(void **state) {
    (void)state;
    sy_module *module = NULL;
    sy_errors errors = {0};
    assert_int_equal(load_with(0, &module, &errors), SY_OK);
    sy_test_expect_guest(module, "hints", "few were done\n");
    sy_test_expect_guest(module, "long by zero", "");
    sy_module_free(module);
}

static void test_an_unknown_feature_is_refused(void **state) {
    (void)state;
    sy_module *module = NULL;
    sy_errors errors = {0};
    assert_int_equal(load_with(1U << 31, &module, &errors), SY_INVALID_BYTECODE);
    assert_contains(errors.items[0].message, "newer Stackyard");
    sy_errors_free(&errors);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_hint_gives_the_librarys_result_and_flags_or_changes_nothing),
        cmocka_unit_test(test_division_traps_as_on_x86),
        cmocka_unit_test(test_neither_happens_unasked),
        cmocka_unit_test(test_an_unknown_feature_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
