/* Parsing JSON when an allocation fails. */
#include "protocol/json_reader.h"
#include "tests/support/allocations.h"
#include "tests/support/expect.h"

static void test_a_failed_allocation_is_a_503(void **state) {
    (void)state;
    sy_json_prepare();
    /* Each length puts the closing quotation mark at another place in jansson's buffer, until the
     * string is long enough to be lifted. */
    for (int length = 0; length < 140; length++) {
        sy_bytes body = sy_bytes_of(sy_test_format("{\"a\": [\"%*s\", 1]}", length, ""));
        bool failed = true;
        for (size_t spared = 0; failed; spared++) {
            sy_fields fields;
            sy_problem problem = {0};
            sy_test_fail_allocations(spared, 1);
            bool parsed = sy_fields_parse(&fields, body, SY_MAXIMUM_JSON_VALUES, &problem);
            failed = sy_test_restore_allocations();
            assert_int_equal(problem.status, failed ? 503 : 0);
            assert_true(parsed != failed && (failed || spared > 0));
            json_decref(fields.object);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_failed_allocation_is_a_503)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
