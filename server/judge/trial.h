/* One test of one submission: run it, check its output, and fill its row. */
#ifndef SY_SERVER_JUDGE_TRIAL_H
#define SY_SERVER_JUDGE_TRIAL_H

#include "protocol/judge/result.h"
#include "server/base/offload.h"
#include "server/judge/judge.h"

/* A run that a worker's fault ends is tried this many times in all. */
#define SY_MAXIMUM_TRIAL_ATTEMPTS 5

typedef struct sy_trial sy_trial;

struct sy_trial {
    /* For the owner to set; the rest starts zeroed. */
    sy_judge *judge;
    const sy_judge_test *test;
    size_t index;            /* the test's, among the problem's */
    const sy_limits *limits; /* the test's, completed for the program's language */
    uint64_t seed;
    sy_task *task;
    sy_task *checker_task; /* for a checker program */
    void (*on_ended)(sy_trial *trial);

    /* Complete when on_ended is called. The row is the owner's to free, and has only what the run
     * decides: no names, maximum or limits. */
    sy_test_result row;
    uint64_t cost; /* in instructions, of the program and its checker */

    sy_job job; /* the program's, and then its checker's */
    sy_offload offload;
    sy_buffer checker_input;
    size_t charged_bytes;
    unsigned attempts;
    bool cancelled;
};

/* on_ended is called exactly once, and never from inside one of these. */
void sy_trial_start(sy_trial *trial);
void sy_trial_cancel(sy_trial *trial);

#endif
