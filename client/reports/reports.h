/* Writes a class's marks into the caller's buffer, as a table, JSON, CSV, JUnit XML or Gradescope's
 * results. Each format escapes students' names and output in its own way. */
#pragma once

#include "client/grading/marking.h"

/* Scores have at most nine decimals and ten digits before them. */
#define SY_SCORE_FORMAT "%.15g"

typedef struct {
    bool colour;
    bool feedback;                 /* the table is followed by each failed test's feedback */
    const char *secret_visibility; /* in Gradescope's words */
} sy_report_style;

typedef void sy_report(sy_buffer *out, const sy_marks *marks, const sy_report_style *style);

/* Returns green or red, or NULL if colour is off. */
const char *sy_verdict_style(const sy_report_style *style, bool is_accepted);
/* Writes the feedback of each test that lost points, under a heading that starts with `subject`. */
void sy_write_feedback(sy_buffer *out, const char *subject, const sy_judge_result *result,
                       const sy_report_style *style);

sy_report sy_report_table;
sy_report sy_report_json;
sy_report sy_report_csv;
sy_report sy_report_junit;
/* Gradescope grades one student at a time, so this reports only the first row. */
sy_report sy_report_gradescope;
