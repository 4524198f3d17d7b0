/* The results.json of a Gradescope autograder. */
#include "client/reports/reports.h"

#include "protocol/json/writer.h"

static void write_score(sy_buffer *out, const char *name, double score) {
    sy_json_name(out, name);
    sy_buffer_format(out, SY_SCORE_FORMAT, score);
}

/* A secret test's feedback is left out, and not merely hidden: it quotes the test's data, and the
 * row is shown once grades are published. */
static void write_test(sy_buffer *out, const sy_test_result *test, const sy_report_style *style) {
    const sy_mark *mark = &test->mark;
    const char *verdict = sy_verdict_name(mark->verdict);
    sy_json_open(out, NULL, '{');
    sy_json_text(out, "name", sy_buffer_bytes(&mark->name));
    write_score(out, "score", mark->score);
    write_score(out, "max_score", mark->max_score);
    sy_json_string(out, "status", mark->verdict == SY_ACCEPTED ? "passed" : "failed");
    sy_json_string(out, "visibility", test->hidden ? style->secret_visibility : "visible");
    sy_json_string(out, "output",
                   test->hidden ? verdict
                                : sy_sprintf("%s\n%.*s", verdict, SY_SPREAD(test->feedback)));
    sy_json_close(out, '}');
}

/* Returns the text above the tests. It must not depend on how a secret test went. */
static const char *summarise(const sy_marks *marks) {
    const sy_report_row *row = &marks->rows[0];
    if (row->submission->fault != NULL || row->result.errors.count > 0) {
        return sy_sprintf("%s: %s", sy_report_row_verdict(row), sy_report_row_note(row));
    }
    const sy_judge_problem *problem = &marks->problem->judge;
    for (size_t index = 0; index < problem->group_count; index++) {
        const sy_judge_group *group = &problem->groups[index];
        if (group->scoring != SY_SCORING_SUM || group->points >= 0 || !group->scored ||
            group->zero_if_failed) {
            return "The total follows the problem's scoring rules, so it may differ from the sum "
                   "of the tests.";
        }
    }
    return "";
}

void sy_report_gradescope(sy_buffer *out, const sy_marks *marks, const sy_report_style *style) {
    const sy_judge_result *result = &marks->rows[0].result;
    sy_json_open(out, NULL, '{');
    write_score(out, "score", result->score);
    sy_json_string(out, "output", summarise(marks));
    /* Gradescope's default for `output_format` would render a student's output as HTML. */
    sy_json_string(out, "output_format", "text");
    sy_json_string(out, "test_output_format", "text");
    sy_json_string(out, "test_name_format", "text");
    sy_json_string(out, "stdout_visibility", "hidden");
    sy_json_open(out, "tests", '[');
    for (size_t index = 0; index < result->test_count; index++) {
        write_test(out, &result->tests[index], style);
    }
    sy_buffer_append_string(out, "]}\n");
}
