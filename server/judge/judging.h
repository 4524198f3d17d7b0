/* Judges one submission on one problem. Every route that marks anything comes through here. */
#ifndef SY_SERVER_JUDGE_JUDGING_H
#define SY_SERVER_JUDGE_JUDGING_H

#include "protocol/judge/result.h"
#include "server/judge/judge.h"

/* Taken from the memory budget for each row: its echoed output, errors and feedback. */
#define SY_RESERVED_ROW_BYTES ((size_t)8 << 10)

typedef struct sy_judging sy_judging;

struct sy_judging {
    /* For the owner to set; the rest starts zeroed. What they point to is borrowed until the end.
     */
    sy_program program;
    const sy_judge_problem *problem;
    sy_caller_key caller;
    uint64_t instruction_budget; /* for all its tests together, or SY_UNLIMITED */
    void (*on_ended)(sy_judging *judging);

    /* Complete when on_ended is called. The owner frees the result, even after a refusal. */
    sy_judge_result result;
    size_t result_bytes; /* about what its JSON takes */

    struct sy_progress *progress;
};

/* Either fills the refusal with a 429 or 503, or leads to one call of on_ended, which never comes
 * from inside a function here and may free the judging. */
bool sy_judging_start(sy_judging *judging, sy_judge *judge, sy_refusal *refusal);
/* Ends it soon, with the tests that are left as cancelled. Only before on_ended. */
void sy_judging_cancel(sy_judging *judging);

#endif
