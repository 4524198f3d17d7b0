#include "server/judge/trial.h"

#include "server/judge/checker_program.h"
#include "server/judge/compare.h"
#include "server/judge/cost_share.h"
#include "server/judge/feedback.h"
#include "server/judge/pieces.h"
#include "server/judge/visible.h"

/* Starting a VM takes time in proportion to the program, which no instruction pays for. */
enum { COST_PER_SOURCE_BYTE = 16 };

/* As much as a plain run may start is free, so that one test can use the whole budget. */
static uint64_t cost_of_starting(const sy_trial *trial, const sy_program *program) {
    size_t length = program->source.length;
    bool is_free = trial->index == 0 || (trial->index + 1) * length <= SY_MAXIMUM_SOURCE_BYTES;
    return is_free ? 0 : length * COST_PER_SOURCE_BYTE;
}

/* ---- Marking, on any thread ---- */

static void keep_start_of_output(sy_test_result *row) {
    for (sy_stream stream = SY_STDOUT; stream <= SY_STDERR; stream++) {
        sy_buffer *whole = &row->run.output[stream];
        sy_bytes start = sy_text_prefix(sy_buffer_bytes(whole), SY_ECHOED_OUTPUT_BYTES);
        row->output_omitted[stream] = whole->length - start.length;
        if (start.length < whole->length) {
            sy_buffer kept = {0};
            sy_buffer_append(&kept, start.bytes, start.length);
            sy_buffer_free(whole);
            *whole = kept;
        }
    }
}

/* The share is the checker's, or SY_NOT_GIVEN. */
static void mark(sy_trial *trial, sy_verdict verdict, double share) {
    const sy_judge_test *test = trial->test;
    sy_test_result *row = &trial->row;
    const sy_stats *stats = &row->run.result.stats;
    row->mark.verdict = verdict;
    if (!sy_verdict_is_mark(verdict)) {
        return;
    }
    sy_explain_cost(&row->feedback, stats, trial->limits);
    if (verdict == SY_ACCEPTED) {
        double cost_share = sy_cost_share(&test->settings, stats);
        row->mark.score = test->points * (share < 0 ? 1 : share) * cost_share;
        sy_explain_cost_share(&row->feedback, &test->settings, cost_share);
    } else {
        row->mark.score = share < 0 ? test->failed_points : test->points * share;
        sy_explain_warnings(&row->feedback, &row->run.result.warnings);
        sy_explain_remark(&row->feedback, "Hint: ", sy_trim_end(test->hint));
    }
}

static bool needs_checker_program(const sy_trial *trial) {
    return trial->checker_task != NULL && trial->row.run.result.status == SY_OK;
}

/* All the work that grows with the output. */
static void examine_output(sy_offload *offload) {
    sy_trial *trial = SY_CONTAINER(offload, sy_trial, offload);
    const sy_judge_test *test = trial->test;
    sy_test_result *row = &trial->row;
    sy_bytes output = sy_buffer_bytes(&row->run.output[SY_STDOUT]);
    if (needs_checker_program(trial)) {
        sy_checker_write_input(&trial->checker_input, test, output);
    } else if (row->run.result.status != SY_OK) {
        sy_explain_ending(&row->feedback, "program", &row->run.result, trial->limits);
        mark(trial, row->run.result.status, SY_NOT_GIVEN);
    } else {
        sy_verdict verdict =
            sy_compare(&test->settings.checker, test->expected, output, &row->difference);
        if (verdict == SY_WRONG_ANSWER) {
            sy_explain_difference(&row->feedback, &row->difference, &test->settings.checker);
        }
        mark(trial, verdict, SY_NOT_GIVEN);
    }
    keep_start_of_output(row);
}

static void mark_by_checker(sy_trial *trial, const sy_run_reply *reply) {
    sy_buffer *feedback = &trial->row.feedback;
    sy_bytes printed = sy_buffer_bytes(&reply->output[SY_STDOUT]);
    sy_status status = reply->result.status;
    sy_checker_answer answer;
    if (status != SY_OK) {
        sy_explain_ending(feedback, "checker", &reply->result, &trial->job.settings.limits);
        mark(trial, sy_verdict_is_mark(status) ? SY_CHECKER_ERROR : status, SY_NOT_GIVEN);
    } else if (sy_checker_read_answer(printed, &answer)) {
        sy_explain_remark(feedback, "", answer.message);
        mark(trial, answer.verdict, answer.share);
    } else {
        sy_buffer_append_string(feedback, "The checker must first print `accepted` or "
                                          "`wrong_answer`, and at most a share from 0 to 1.\n");
        sy_explain_remark(feedback, "It printed: ", sy_take_line(&printed));
        mark(trial, SY_CHECKER_ERROR, SY_NOT_GIVEN);
    }
}

/* ---- The steps, on the loop ---- */

/* What the trial holds now counts against the memory budget. */
static void hold(sy_trial *trial, size_t bytes) {
    const sy_judge_test *test = trial->test;
    if (test->settings.hidden) {
        /* Any caller can measure the free budget, by finding the largest upload that it admits. So
         * a hidden test is charged its worst case, which says nothing of what the program wrote. */
        bytes = trial->limits->output_bytes + test->input.length + test->expected.length;
    }
    sy_budget_return(trial->judge->budget, trial->charged_bytes);
    sy_budget_force(trial->judge->budget, bytes);
    trial->charged_bytes = bytes;
}

static void end(sy_trial *trial) {
    sy_job_free_results(&trial->job);
    sy_buffer_free(&trial->checker_input);
    sy_budget_return(trial->judge->budget, trial->charged_bytes);
    trial->on_ended(trial);
}

static void submit(sy_trial *trial, sy_task *task, sy_bytes input, const sy_limits *limits,
                   void (*on_ended)(sy_job *)) {
    trial->attempts = 1;
    trial->job = (sy_job){.kind = SY_JOB_RUN, .counted_clock = true, .on_ended = on_ended};
    trial->job.is_secret = trial->test->settings.hidden;
    trial->job.settings = sy_default_run_settings(*limits);
    trial->job.settings.input = input;
    trial->job.settings.seed = trial->seed;
    sy_job_submit(&trial->job, task);
}

/* Whether the job's reply is the last word. If not, the job has been submitted again. */
static bool accept_reply(sy_trial *trial) {
    sy_job *job = &trial->job;
    if (job->reply.output[SY_STDOUT].failed || job->reply.output[SY_STDERR].failed) {
        sy_job_free_results(job);
        sy_run_reply_fail(&job->reply, SY_INTERNAL_ERROR, "There was no memory for the output.");
    }
    if (job->reply.result.status == SY_INTERNAL_ERROR && !trial->cancelled &&
        trial->attempts++ < SY_MAXIMUM_TRIAL_ATTEMPTS) {
        sy_job_free_results(job);
        sy_job_submit(job, job->task);
        return false;
    }
    trial->cost +=
        job->reply.result.stats.instructions + cost_of_starting(trial, &job->task->program);
    return true;
}

static void on_checker_ended(sy_job *job) {
    sy_trial *trial = SY_CONTAINER(job, sy_trial, job);
    if (accept_reply(trial)) {
        mark_by_checker(trial, &job->reply);
        end(trial);
    }
}

static void on_examined(sy_offload *offload) {
    sy_trial *trial = SY_CONTAINER(offload, sy_trial, offload);
    if (!needs_checker_program(trial)) {
        end(trial);
    } else if (trial->cancelled || trial->checker_input.failed) {
        mark(trial, trial->cancelled ? SY_CANCELLED : SY_INTERNAL_ERROR, SY_NOT_GIVEN);
        end(trial);
    } else {
        hold(trial, trial->checker_input.length);
        submit(trial, trial->checker_task, sy_buffer_bytes(&trial->checker_input),
               &trial->test->settings.checker.limits, on_checker_ended);
        sy_judge_wake_pools(trial->judge);
    }
}

static void on_program_ended(sy_job *job) {
    sy_trial *trial = SY_CONTAINER(job, sy_trial, job);
    if (!accept_reply(trial)) {
        return;
    }
    const sy_judge_test *test = trial->test;
    size_t work_bytes = job->received_bytes + test->expected.length;
    trial->row.ran = true;
    trial->row.run = job->reply;
    job->reply = (sy_run_reply){0};
    if (needs_checker_program(trial)) {
        work_bytes += test->input.length + test->settings.checker.arguments.length;
    }
    hold(trial, job->received_bytes + (needs_checker_program(trial) ? work_bytes : 0));
    sy_offload_run(trial->judge->loop, &trial->offload, work_bytes, examine_output, on_examined);
}

void sy_trial_start(sy_trial *trial) {
    submit(trial, trial->task, trial->test->input, trial->limits, on_program_ended);
}

void sy_trial_cancel(sy_trial *trial) {
    trial->cancelled = true;
    sy_job_cancel(&trial->job);
}
