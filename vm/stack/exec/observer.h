/* Profiles and traces. An observed run is lowered plainly, and takes the general path for as long
 * as the observer needs to see each instruction: all of a profile, or the window of a trace. */
#ifndef SY_STACK_EXEC_OBSERVER_H
#define SY_STACK_EXEC_OBSERVER_H

#include "vm/stack/exec/vm.h"

typedef struct sy_observer {
    sy_arena *storage;          /* goes to the result */
    size_t *first_instructions; /* for each function, where it begins among the module's */
    size_t instruction_count;

    uint64_t *costs; /* for each instruction; NULL unless profiling */
    uint64_t *calls; /* for each function */
    size_t paying;   /* the instruction that any further cost belongs to */
    uint64_t paid;
    size_t depth;

    sy_trace trace;
    size_t wanted_steps; /* 0 once the window is over */
    size_t text_bytes;
    uint64_t margin; /* by how much the fast paths can overrun a pause */
    sy_listing listing;
    sy_runtime spare_runtime; /* it holds no objects, so it never collects */
} sy_observer;

SY_INLINE bool sy_is_observed(const sy_options *options) {
    return options->profile || options->trace.steps > 0;
}

/* Once the main program stands on its first step. */
sy_status sy_observer_start(sy_vm *vm);

/* Decides whether steps are watched from here, and returns how far to run before deciding again. */
int64_t sy_observer_plan(sy_vm *vm, int64_t longest_stretch);

/* Before each watched step. */
sy_status sy_observe(sy_vm *vm);

/* Hands what it saw to the result, and frees the observer. */
sy_status sy_observer_finish(sy_vm *vm, sy_result *result);

/* ---- Between the observer's own files ---- */

/* A copy of the text in the result's storage, or NULL. */
char *sy_observer_keep(sy_observer *observer, const char *text);

/* `instruction` counts through the module, and `count` is the cost of everything before it. */
sy_status sy_trace_record(sy_vm *vm, size_t instruction, uint64_t count);
sy_status sy_profile_summarize(sy_vm *vm, sy_profile *profile);

#endif
