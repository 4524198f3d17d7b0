/* The result of judging a submission, and its JSON form. The server writes it and the client reads
 * it. Any thread may call these functions. */
#pragma once

#include "protocol/judge/problem.h"
#include "protocol/run/reply.h"

/* A result keeps this much of each stream of each test. */
#define SY_ECHOED_OUTPUT_BYTES 2048

/* A verdict is one of the constants below, or any sy_status other than SY_OK. */
typedef unsigned sy_verdict;
enum {
    SY_ACCEPTED = SY_OK,
    SY_WRONG_ANSWER = SY_STATUS_COUNT,
    SY_SKIPPED,
    SY_CHECKER_ERROR,
    SY_VERDICT_COUNT,
};

const char *sy_verdict_name(sy_verdict verdict);

/* Whether the verdict is the submission's own doing, and so may be recorded as a mark. */
static inline bool sy_verdict_is_mark(sy_verdict verdict) {
    return verdict != SY_CHECKER_ERROR && verdict != SY_INTERNAL_ERROR && verdict != SY_CANCELLED;
}

/* Stands for the excerpt of a text that has nothing left. */
#define SY_END_OF_OUTPUT "<end of output>"

/* The first place where the output is wrong. The excerpts have invisible characters spelt out. */
typedef struct {
    uint64_t line; /* of the output, counted from 1; 0 when there is no difference to show */
    uint64_t column;
    sy_buffer expected;
    sy_buffer got;
    /* If two numbers differ there, the feedback explains them. These are not part of the JSON. */
    struct {
        bool found;
        bool is_whole; /* the expected one is written in digits alone */
        double expected;
        double got;
        double error;
    } numbers;
} sy_difference;

/* The row of a test or of a group. */
typedef struct {
    sy_buffer name;
    sy_buffer group; /* the one that it is in; empty for the root */
    sy_verdict verdict;
    double score;
    double max_score;
} sy_mark;

typedef struct {
    sy_mark mark;
    bool hidden;
    bool is_concealed;  /* read from a student's view, so it has only a name, verdict and score */
    sy_buffer feedback; /* lines for the student, whose only control character is the newline */
    sy_difference difference;
    sy_limits limits;
    bool ran; /* if not, `run` is zeroed */
    sy_run_reply run;
    uint64_t output_omitted[2]; /* bytes cut from the end of run.output */
} sy_test_result;

/* Starts zeroed, and owns all that it points to. */
typedef struct {
    sy_verdict verdict;
    double score;
    double max_score;
    bool graded;          /* if not, the scores are no mark, and must not be recorded as one */
    sy_buffer not_graded; /* why; says nothing of any test's contents */
    uint64_t cost_model;
    char toolchain[SY_TOOLCHAIN_NAME_BYTES];
    sy_errors errors;   /* why the submission does not compile */
    sy_errors warnings; /* about its source; the tests' rows do not repeat them */
    sy_test_result *tests;
    size_t test_count;
    sy_mark *groups; /* the problem's groups after the root */
    size_t group_count;
} sy_judge_result;

/* Rounds a score to the precision that it is written with, so that three thirds of 100 are 100. */
double sy_round_score(double score);

void sy_test_result_free(sy_test_result *test);
void sy_judge_result_free(sy_judge_result *result);

/* A student's view leaves each hidden test only its name, verdict and score. It also leaves out
 * why a checker failed, and how long each test waited. */
typedef enum { SY_VIEW_FULL, SY_VIEW_STUDENT } sy_result_view;

/* The first appends a whole object, and the second the members of one that the caller has
 * opened. */
void sy_judge_result_write_json(sy_buffer *out, const sy_judge_result *result, sy_result_view view);
void sy_judge_result_write_members(sy_buffer *out, const sy_judge_result *result,
                                   sy_result_view view);

/* Each fills a zeroed result, in either view, which the caller frees whatever the outcome. */
bool sy_judge_result_read_json(sy_bytes text, sy_judge_result *result, sy_refusal *refusal);
bool sy_judge_result_read(const sy_fields *body, sy_judge_result *result);
