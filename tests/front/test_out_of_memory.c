/* Fails each allocation of each front end in turn. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/allocations.h"
#include "tests/support/modules.h"
#include "vm/support/base.h"

static const char lox[] =
    "class A < B { init(x) { fun f() { fun g() { return super.m(x, this); } } } }\n"
    "for (var i = 0; i < 3; i = i + 1 or -2) {\n"
    "  var s = \"a\r\nb\"; fun f() { s = [i]; } if (s) break; else continue; }";

/* Goes from source to a file, a listing and back. NULL if a step said that memory ran out. */
static char *whole_trip(size_t *length) {
    sy_module *modules[3] = {0};
    sy_errors errors = {0};
    sy_listing listing = {0};
    char *file = NULL;
    sy_status status = sy_compile(SY_LANGUAGE_LOX, lox, strlen(lox), &modules[0], &errors);
    if (status == SY_OK) {
        file = sy_module_encode(modules[0], length);
        status = file == NULL
                     ? SY_INTERNAL_ERROR
                     : sy_compile(SY_LANGUAGE_BYTECODE, file, *length, &modules[1], &errors);
    }
    if (status == SY_OK) {
        status = sy_module_disassemble(modules[1], &listing);
    }
    if (status == SY_OK) {
        status =
            sy_compile(SY_LANGUAGE_ASSEMBLY, listing.text, listing.length, &modules[2], &errors);
    }
    assert_true(status == SY_OK || status == SY_INTERNAL_ERROR);
    free(file);
    file = status == SY_OK ? sy_module_encode(modules[2], length) : NULL;
    for (size_t index = 0; index < SY_COUNT_OF(modules); index++) {
        sy_module_free(modules[index]);
    }
    sy_listing_free(&listing);
    sy_errors_free(&errors);
    return file;
}

static void test_each_failure_is_reported_or_harmless(void **state) {
    (void)state;
    size_t right_length = 0;
    char *right = whole_trip(&right_length);
    assert_non_null(right);
    int reported = 0;
    bool failed = true;
    for (size_t failing = 0; failed; failing++) {
        sy_test_fail_allocations(failing, 1);
        size_t length = 0;
        char *file = whole_trip(&length);
        failed = sy_test_restore_allocations();
        reported += file == NULL;
        if (file != NULL) {
            assert_int_equal(length, right_length);
            assert_memory_equal(file, right, length);
        }
        free(file);
    }
    assert_true(reported > 50);
    free(right);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_failure_is_reported_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
