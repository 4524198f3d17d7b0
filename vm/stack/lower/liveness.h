/* Which of a function's locals are live before each instruction.
 *
 * A local is live if some path from that point reads it before storing it. Only live locals are
 * roots for the collector. The answer is worked out from the public bytecode alone, so it is the
 * same however the function is lowered or run. The caller owns it, and any thread may ask. */
#pragma once

#include "vm/stack/bytecode/module.h"

/* A set of locals is a bitmap of at most this many words. A local beyond the last word is not
 * tracked, and counts as live everywhere. */
#define SY_MOST_LIVE_WORDS 4
#define SY_LOCALS_PER_WORD 64

#define SY_NO_STORE UINT32_MAX

typedef struct {
    uint32_t words; /* in each set */
    uint64_t *sets; /* one for each instruction, and one for the function's end */
} sy_liveness;

/* Returns false when memory ran out. The caller frees the sets in either case. */
bool sy_liveness_analyze(sy_liveness *liveness, const sy_bytecode *module,
                         const sy_function *function);

SY_INLINE uint64_t *sy_live_before(const sy_liveness *liveness, uint32_t instruction) {
    return liveness->sets + (size_t)instruction * liveness->words;
}

/* Returns one word of the set of locals that a closure of this function captures. */
uint64_t sy_captured_locals(const sy_function *function, uint32_t word);

/* A local function or class that refers to itself captures its own variable just before it is
 * stored there. Given the index of a CLOSURE, this returns the index of such a STORE_LOCAL, or
 * SY_NO_STORE. Nothing can read the variable's earlier value, so that value is not live: the
 * CLOSURE sets the variable to nil before it captures it. */
uint32_t sy_store_after_capture(const sy_bytecode *module, const sy_function *function,
                                uint32_t closure);
