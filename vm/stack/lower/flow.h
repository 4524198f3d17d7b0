/* What lowering needs to know about a function's control flow before it starts. */
#ifndef SY_STACK_LOWER_FLOW_H
#define SY_STACK_LOWER_FLOW_H

#include "vm/stack/bytecode/module.h"

/* The first locals get a bit each in the masks below; the last bit stands for all the others. */
#define SY_TRACKED_LOCALS 63

typedef struct {
    uint64_t assigned; /* locals that every path to here has stored */
    uint32_t step;     /* for a label, its first step */
    bool is_target;    /* of a jump as written */
    bool is_label;     /* of a jump as lowered */
    bool dominates;    /* no path gets past this instruction without executing it */
} sy_flow_point;

typedef struct {
    const sy_function *function;
    bool optimize;
    sy_flow_point *points; /* one for each instruction, and one for the end */
    uint64_t captured;
    uint64_t read_unassigned;
} sy_flow;

/* Where a jump ends up once the jumps that it is bound to meet are followed. */
typedef struct {
    uint32_t target;
    int32_t cost; /* by how much the count then runs ahead of the target's position */
} sy_edge;

SY_INLINE uint64_t sy_local_bit(uint32_t local) {
    return (uint64_t)1 << SY_MIN(local, (uint32_t)SY_TRACKED_LOCALS);
}

/* False when memory ran out. The caller frees the points. */
bool sy_flow_analyze(sy_flow *flow, const sy_bytecode *module);

sy_edge sy_flow_edge(const sy_flow *flow, uint32_t jump);

/* `a and b` compiles to DUP, a jump and POP, which keep `a` as the result. If that result only
 * decides a later jump, the three can be one jump straight to the outcome: this finds it. */
bool sy_flow_short_circuit(const sy_flow *flow, uint32_t index, sy_edge *edge);

#endif
