#include "protocol/judge/result.h"

#include "protocol/json/writer.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const char *const omitted_names[] = {
    [SY_STDOUT] = "stdout_omitted", [SY_STDERR] = "stderr_omitted"};

const char *sy_verdict_name(sy_verdict verdict) {
    switch (verdict) {
    case SY_ACCEPTED:
        return "accepted";
    case SY_WRONG_ANSWER:
        return "wrong_answer";
    case SY_SKIPPED:
        return "skipped";
    case SY_CHECKER_ERROR:
        return "checker_error";
    default:
        return sy_status_name((sy_status)verdict);
    }
}

static void free_mark(sy_mark *mark) {
    sy_buffer_free(&mark->name);
    sy_buffer_free(&mark->group);
}

void sy_test_result_free(sy_test_result *test) {
    free_mark(&test->mark);
    sy_buffer_free(&test->feedback);
    sy_buffer_free(&test->difference.expected);
    sy_buffer_free(&test->difference.got);
    sy_run_reply_free(&test->run);
    *test = (sy_test_result){0};
}

void sy_judge_result_free(sy_judge_result *result) {
    for (size_t index = 0; index < result->test_count; index++) {
        sy_test_result_free(&result->tests[index]);
    }
    for (size_t index = 0; index < result->group_count; index++) {
        free_mark(&result->groups[index]);
    }
    free(result->tests);
    free(result->groups);
    sy_buffer_free(&result->not_graded);
    sy_errors_free(&result->errors);
    sy_errors_free(&result->warnings);
    *result = (sy_judge_result){0};
}

/* ---- Writing ---- */

static sy_bytes text_of(sy_buffer *out, const sy_buffer *text) {
    out->failed |= text->failed;
    return sy_buffer_bytes(text);
}

double sy_round_score(double score) {
    return floor(score) == score ? score : round(score * 1e9) / 1e9;
}

static void write_score(sy_buffer *out, const char *name, double score) {
    sy_json_real(out, name, sy_round_score(score));
}

static void write_outcome(sy_buffer *out, const sy_mark *mark) {
    sy_json_text(out, "name", text_of(out, &mark->name));
    sy_json_string(out, "verdict", sy_verdict_name(mark->verdict));
    write_score(out, "score", mark->score);
}

static void write_mark(sy_buffer *out, const sy_mark *mark) {
    write_outcome(out, mark);
    write_score(out, "max_score", mark->max_score);
    sy_json_text_unless_empty(out, "group", text_of(out, &mark->group));
}

static void write_difference(sy_buffer *out, const sy_difference *difference) {
    sy_json_open(out, "difference", '{');
    sy_json_number(out, "line", difference->line);
    sy_json_number(out, "column", difference->column);
    sy_json_text(out, "expected", text_of(out, &difference->expected));
    sy_json_text(out, "got", text_of(out, &difference->got));
    sy_json_close(out, '}');
}

static void write_test(sy_buffer *out, const sy_test_result *test) {
    write_mark(out, &test->mark);
    sy_json_flag(out, "hidden", test->hidden);
    sy_json_text(out, "feedback", text_of(out, &test->feedback));
    if (test->difference.line != 0) {
        write_difference(out, &test->difference);
    }
    sy_limits_write_json(out, "limits", &test->limits);
    if (!test->ran) {
        sy_stats_write_json(out, &test->run);
        sy_gc_report_write_json(out, &test->run.result.gc);
        return;
    }
    sy_run_reply_write_members(out, &test->run);
    for (sy_stream stream = SY_STDOUT; stream <= SY_STDERR; stream++) {
        sy_json_number_unless(out, omitted_names[stream], test->output_omitted[stream], 0);
    }
}

/* A failed checker's errors and output can quote its source, and the answers that it holds. The
 * time that a test waited for a worker tells how long the hidden tests ahead of it ran. */
static void write_test_for_student(sy_buffer *out, const sy_test_result *test) {
    static char checker_failed[] = "The checker failed. An instructor can see why.\n";
    sy_test_result shown = *test; /* It only borrows from the test. */
    if (test->mark.verdict == SY_CHECKER_ERROR) {
        shown.feedback = (sy_buffer){.bytes = checker_failed, .length = strlen(checker_failed)};
    }
    shown.run.queue_us = 0;
    write_test(out, &shown);
}

void sy_judge_result_write_members(sy_buffer *out, const sy_judge_result *result,
                                   sy_result_view view) {
    sy_json_string(out, "verdict", sy_verdict_name(result->verdict));
    write_score(out, "score", result->score);
    write_score(out, "max_score", result->max_score);
    sy_json_flag(out, "graded", result->graded);
    sy_json_text_unless_empty(out, "not_graded", text_of(out, &result->not_graded));
    sy_json_number(out, "cost_model", result->cost_model);
    sy_json_text_unless_empty(out, "toolchain", sy_bytes_of(result->toolchain));
    sy_errors_write_json(out, &result->errors, &result->warnings);
    sy_json_open(out, "groups", '[');
    for (size_t index = 0; index < result->group_count; index++) {
        sy_json_open(out, NULL, '{');
        write_mark(out, &result->groups[index]);
        sy_json_close(out, '}');
    }
    sy_json_close(out, ']');
    sy_json_open(out, "tests", '[');
    for (size_t index = 0; index < result->test_count; index++) {
        const sy_test_result *test = &result->tests[index];
        sy_json_open(out, NULL, '{');
        if (test->is_concealed || (test->hidden && view == SY_VIEW_STUDENT)) {
            write_outcome(out, &test->mark);
        } else if (view == SY_VIEW_STUDENT) {
            write_test_for_student(out, test);
        } else {
            write_test(out, test);
        }
        sy_json_close(out, '}');
    }
    sy_json_close(out, ']');
}

void sy_judge_result_write_json(sy_buffer *out, const sy_judge_result *result,
                                sy_result_view view) {
    sy_json_open(out, NULL, '{');
    sy_judge_result_write_members(out, result, view);
    sy_json_close(out, '}');
}

/* ---- Reading ---- */

static bool copy_text(const sy_fields *fields, const char *name, sy_buffer *copy) {
    sy_bytes text = {0};
    bool read = sy_fields_text(fields, name, &text);
    sy_buffer_append(copy, text.bytes, text.length);
    return read && (!copy->failed || sy_refuse_for_memory(fields->refusal));
}

static bool read_outcome(const sy_fields *fields, sy_verdict *verdict, double *score,
                         double *max_score) {
    const char *names[SY_VERDICT_COUNT];
    for (sy_verdict each = 0; each < SY_VERDICT_COUNT; each++) {
        names[each] = sy_verdict_name(each);
    }
    size_t index = 0;
    bool read = sy_fields_require(fields, "verdict") && sy_fields_require(fields, "score") &&
                sy_fields_choice(fields, "verdict", names, SY_VERDICT_COUNT, &index) &&
                sy_fields_real(fields, "score", DBL_MAX, score) &&
                sy_fields_real(fields, "max_score", DBL_MAX, max_score);
    *verdict = (sy_verdict)index;
    return read;
}

static bool read_mark(const sy_fields *fields, void *item) {
    sy_mark *mark = item;
    return copy_text(fields, "name", &mark->name) && copy_text(fields, "group", &mark->group) &&
           read_outcome(fields, &mark->verdict, &mark->score, &mark->max_score);
}

static bool read_difference(const sy_fields *fields, sy_difference *difference) {
    sy_fields given;
    return sy_fields_object(fields, "difference", "difference.", &given) &&
           sy_fields_number(&given, "line", 0, INT64_MAX, &difference->line) &&
           sy_fields_number(&given, "column", 0, INT64_MAX, &difference->column) &&
           copy_text(&given, "expected", &difference->expected) &&
           copy_text(&given, "got", &difference->got);
}

static bool read_test(const sy_fields *fields, void *item) {
    sy_test_result *test = item;
    test->is_concealed = test->hidden = sy_fields_get(fields, "hidden") == NULL;
    test->ran = sy_fields_get(fields, "status") != NULL;
    bool read = read_mark(fields, &test->mark) && sy_fields_flag(fields, "hidden", &test->hidden) &&
                copy_text(fields, "feedback", &test->feedback) &&
                read_difference(fields, &test->difference) &&
                sy_limits_read(fields, &SY_ANY_LIMITS, &test->limits) &&
                (!test->ran || sy_run_reply_read(fields, &test->run));
    for (sy_stream stream = SY_STDOUT; read && stream <= SY_STDERR; stream++) {
        read = sy_fields_number(fields, omitted_names[stream], 0, INT64_MAX,
                                &test->output_omitted[stream]);
    }
    return read;
}

bool sy_judge_result_read(const sy_fields *body, sy_judge_result *result) {
    void *groups = NULL;
    void *tests = NULL;
    bool read = read_outcome(body, &result->verdict, &result->score, &result->max_score) &&
                sy_fields_require(body, "graded") &&
                sy_fields_flag(body, "graded", &result->graded) &&
                copy_text(body, "not_graded", &result->not_graded) &&
                sy_fields_number(body, "cost_model", 0, INT64_MAX, &result->cost_model) &&
                sy_toolchain_name_read(body, result->toolchain) &&
                sy_errors_read(body, &result->errors, &result->warnings) &&
                sy_fields_items(body, "groups", sizeof(sy_mark), read_mark, &groups,
                                &result->group_count) &&
                sy_fields_items(body, "tests", sizeof(sy_test_result), read_test, &tests,
                                &result->test_count);
    result->groups = groups;
    result->tests = tests;
    return read;
}

bool sy_judge_result_read_json(sy_bytes text, sy_judge_result *result, sy_refusal *refusal) {
    sy_fields body;
    bool read =
        sy_fields_parse(&body, text, SIZE_MAX, refusal) && sy_judge_result_read(&body, result);
    json_decref(body.object);
    return read;
}
