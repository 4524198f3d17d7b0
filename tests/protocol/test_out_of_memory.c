/* Parsing JSON when an allocation fails. */
#include "protocol/json/reader.h"
#include "tests/support/allocations.h"
#include "tests/support/expect.h"

static void fail_each_allocation(const char *text, int usual_status) {
    bool failed = true;
    for (size_t spared = 0; failed; spared++) {
        sy_fields fields;
        sy_refusal refusal = {0};
        sy_test_fail_allocations(spared, 1);
        bool parsed = sy_fields_parse(&fields, sy_bytes_of(text), SY_MAXIMUM_JSON_VALUES, &refusal);
        failed = sy_test_restore_allocations();
        assert_int_equal(refusal.status, failed ? 503 : usual_status);
        assert_true(parsed == (refusal.status == 0) && (failed || spared > 0));
        json_decref(fields.object);
    }
}

/* Each length ends a token at another place in jansson's buffer, until strings are long enough to
 * be lifted. */
static void test_a_failed_allocation_is_a_503(void **state) {
    (void)state;
    sy_json_prepare();
    for (int length = 1; length < 140; length++) {
        fail_each_allocation(sy_test_format("{\"a\": [\"%*s\", 1]}", length, ""), 0);
        fail_each_allocation(sy_test_format("{\"a\": 0.%0*d}", length, 1), 0);
        fail_each_allocation(
            sy_test_format("{\"a\": \"%*s\", \"b\": \"%*s\n\"}", length, "", length, ""), 400);
    }
    fail_each_allocation(sy_test_format("{\"%300000s\": 1}", ""), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_failed_allocation_is_a_503)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
