#include "server/course/record.h"

#include "server/course/times.h"

void sy_record_judging(sy_record *record, const sy_judge_result *result) {
    record->verdict = sy_verdict_name(result->verdict);
    record->graded = result->graded;
    record->score = sy_round_score(result->score);
    record->max_score = sy_round_score(result->max_score);
    record->cost_model = result->cost_model;
    bool hides_any = false;
    for (size_t index = 0; index < result->test_count; index++) {
        const sy_test_result *test = &result->tests[index];
        hides_any |= test->hidden;
        record->instructions += test->hidden ? 0 : test->run.result.stats.instructions;
    }
    sy_judge_result_write_json(&record->body, result, SY_VIEW_FULL);
    if (hides_any) {
        sy_judge_result_write_json(&record->student_view, result, SY_VIEW_STUDENT);
    }
}

void sy_record_job(sy_record *record, const sy_run_reply *reply, int64_t keep_ms) {
    record->verdict = sy_status_name(reply->result.status);
    record->cost_model = reply->cost_model;
    record->expires_at = sy_now() + keep_ms;
    sy_run_reply_write_json(&record->body, reply);
}

void sy_record_failed_job(sy_record *record, sy_status status, const char *message,
                          int64_t keep_ms) {
    sy_run_reply reply = {.cost_model = SY_COST_MODEL};
    sy_run_reply_fail(&reply, status, message);
    sy_record_job(record, &reply, keep_ms);
    sy_run_reply_free(&reply);
}

void sy_record_free(sy_record *record) {
    sy_buffer_free(&record->body);
    sy_buffer_free(&record->student_view);
}
