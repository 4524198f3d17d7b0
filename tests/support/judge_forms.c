#include "tests/support/judge_forms.h"

#include "tests/support/shell.h"

sy_buffer sy_test_quoted(const char *json) {
    sy_buffer text = {0};
    for (; *json != '\0'; json++) {
        sy_buffer_append(&text, *json == '\'' ? "\"" : json, 1);
    }
    assert_non_null(sy_buffer_string(&text));
    return text;
}

void sy_test_problem_read(sy_test_problem *read, const char *json) {
    static const sy_ceilings ceilings = {
        .chosen = {2000000000, 128 << 20, 1000000, 16 << 20, 120000}};
    sy_buffer text = sy_test_quoted(json);
    *read = (sy_test_problem){0};
    if (!sy_fields_parse(&read->body, sy_buffer_bytes(&text), SY_MAXIMUM_JSON_VALUES,
                         &read->refusal)) {
        fail_msg("%s", read->refusal.detail);
    }
    sy_buffer_free(&text);
    bool was_read = sy_judge_problem_read(
        &read->body,
        &(sy_problem_bounds){&ceilings, sy_only_language(SY_LANGUAGE_LOX), SY_MAXIMUM_TESTS},
        &read->problem);
    assert_int_equal(was_read, read->refusal.status == 0);
}

void sy_test_problem_free(sy_test_problem *read) {
    sy_judge_problem_free(&read->problem);
    json_decref(read->body.object);
}

const char *sy_test_marks(const sy_judge_result *result) {
    static sy_buffer text;
    text.length = 0;
    for (size_t index = 0; index < result->test_count; index++) {
        sy_buffer_format(&text, "%s ", sy_verdict_name(result->tests[index].mark.verdict));
    }
    sy_buffer_format(&text, "= %g/%g%s", result->score, result->max_score,
                     result->graded ? "" : " not graded");
    return sy_buffer_string(&text);
}
