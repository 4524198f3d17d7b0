/* Our parser takes long strings past jansson, and must still agree with it on any text. */
#ifndef SY_TESTS_SUPPORT_JSON_ORACLE_H
#define SY_TESTS_SUPPORT_JSON_ORACLE_H

#include "protocol/json/parser.h"
#include "tests/support/expect.h"

/* The text is not empty and has no byte-order mark. Returns whether it was valid. */
static inline bool sy_test_parses_as_jansson_does(sy_bytes text) {
    json_error_t error;
    sy_refusal refusal = {0};
    json_t *expected = json_loadb(text.bytes, text.length, SY_JSON_FLAGS, &error);
    json_t *parsed = sy_json_parse(text, SY_MAXIMUM_JSON_VALUES, &refusal);
    bool is_valid = expected != NULL;
    if (is_valid) {
        assert_true(json_equal(expected, parsed));
    } else {
        assert_null(parsed);
        assert_non_null(strstr(refusal.detail,
                               sy_test_format("(line %d, column %d)", error.line, error.column)));
    }
    json_decref(expected);
    json_decref(parsed);
    return is_valid;
}

#endif
