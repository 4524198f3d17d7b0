#include "client/reports/reports.h"

#include "protocol/json/writer.h"

static void write_fault(sy_buffer *out, const sy_report_row *row) {
    sy_json_string(out, "verdict", row->submission->fault);
    sy_json_string(out, "message", row->submission->explanation);
    sy_json_number(out, "score", 0);
    sy_json_name(out, "max_score");
    sy_buffer_format(out, SY_SCORE_FORMAT, row->result.max_score);
    sy_json_flag(out, "graded", row->result.graded);
    sy_buffer_append_string(out, ",\"errors\":[],\"groups\":[],\"tests\":[]");
}

void sy_report_json(sy_buffer *out, const sy_marks *marks, const sy_report_style *style) {
    (void)style;
    sy_json_open(out, NULL, '{');
    sy_json_open(out, "submissions", '[');
    for (size_t index = 0; index < marks->count; index++) {
        const sy_report_row *row = &marks->rows[index];
        const sy_owner *owner = &row->submission->owner;
        sy_buffer_append_string(out, index > 0 ? ",\n{" : "\n{");
        sy_json_string(out, "student", owner->student);
        sy_json_string(out, "id", owner->id);
        sy_json_flag(out, "late", owner->late);
        sy_json_string(out, "file", row->submission->file);
        if (row->submission->fault != NULL) {
            write_fault(out, row);
        } else {
            sy_judge_result_write_members(out, &row->result, SY_VIEW_FULL);
        }
        sy_json_close(out, '}');
    }
    sy_buffer_append_string(out, "\n]}\n");
}
