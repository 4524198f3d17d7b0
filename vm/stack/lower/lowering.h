/* The state of one function's lowering, shared by the files that do it. It lives on the C stack of
 * sy_lower, which hands the finished arrays to the routine.
 *
 * The operand stack is followed symbolically. Pushing a constant, local or global emits nothing:
 * the entry only says where the value is, and the step that pops it reads it from there. An entry
 * is materialized, by a move into its own register, when its source may change or when paths
 * meet. */
#pragma once

#include "vm/stack/lower/flow.h"
#include "vm/stack/lower/unit.h"

/* Only this many entries at the top of the stack may wait to be materialized, which bounds every
 * search among them. */
#define SY_OPERAND_WINDOW 16

typedef struct {
    uint32_t index; /* of a register, or a static */
    bool is_static;
    bool calls_change; /* a call may change it: a captured local, or an assigned global */
} sy_operand;

typedef struct {
    sy_unit *unit;
    const sy_function *function;
    sy_flow flow;
    sy_step_handler *handler;

    sy_step *steps;
    sy_step_origin *origins;
    uint64_t *root_locals;
    size_t step_count;
    size_t step_capacity;
    size_t origin_capacity;
    size_t root_capacity;
    bool out_of_memory;
    sy_step lost_step; /* sy_emit returns this once memory has run out */

    /* The origin of the steps being emitted, and the locals that hold roots while they run. A local
     * does if it is live, or if an entry of the stack still refers to it. */
    sy_step_origin origin;
    uint64_t roots[SY_MOST_LIVE_WORDS];
    int32_t position;
    uint32_t next; /* the first instruction not yet consumed */
    bool reachable;

    uint32_t stack_start; /* the register of the stack's bottom slot */
    uint32_t depth;
    uint32_t materialized_depth; /* every entry below this is materialized */
    sy_operand window[SY_OPERAND_WINDOW];
} sy_lowering;

SY_INLINE sy_operand sy_register(uint32_t index) {
    return (sy_operand){.index = index};
}

SY_INLINE sy_operand sy_static(uint32_t index) {
    return (sy_operand){.index = index, .is_static = true};
}

SY_INLINE sy_operand sy_stack_slot(const sy_lowering *lowering, uint32_t depth) {
    return sy_register(lowering->stack_start + depth);
}

#define SY_NO_OPERAND sy_register(0)

/* ---- operands.c ---- */

/* Appends a step. The pointer is valid until the next step is emitted. */
sy_step *sy_emit(sy_lowering *lowering, sy_action action, sy_operand a, sy_operand b, sy_operand c);

SY_INLINE sy_step *sy_emit_bare(sy_lowering *lowering, sy_action action) {
    return sy_emit(lowering, action, SY_NO_OPERAND, SY_NO_OPERAND, SY_NO_OPERAND);
}

/* Steps emitted from now on belong to `instruction`, and run just before the one at `point`. */
void sy_set_origin(sy_lowering *lowering, uint32_t instruction, uint32_t point);

/* Emits a copy of an earlier step, with its origin and roots. */
sy_step *sy_emit_copy(sy_lowering *lowering, size_t index);

/* Returns the opcode of the instruction that lies `ahead` beyond the next one, or -1 if it may not
 * be folded into the current instruction. */
int sy_upcoming(const sy_lowering *lowering, uint32_t ahead);

void sy_push(sy_lowering *lowering, sy_operand operand);
sy_operand sy_pop(sy_lowering *lowering);
sy_operand sy_peek(const sy_lowering *lowering, uint32_t below_top);

/* Materializes the top `count` entries, pops them, and returns the register of the first. */
sy_operand sy_pop_materialized(sy_lowering *lowering, uint32_t count);
/* Pushes entries whose values are already in their registers. */
void sy_push_materialized(sy_lowering *lowering, uint32_t count);
void sy_materialize_before_call(sy_lowering *lowering);
/* Leaves the stack as every label expects it: materialized, or moved to the side stack. */
void sy_leave_block(sy_lowering *lowering);
/* Brings values back from the side stack until `count` are in registers. */
void sy_unspill(sy_lowering *lowering, uint32_t count);

sy_operand sy_local(const sy_lowering *lowering, uint32_t local);
sy_operand sy_global(const sy_lowering *lowering, uint32_t name);
bool sy_is_defined(const sy_lowering *lowering, uint32_t name);

/* Returns the variable that the store at `index` writes, after materializing every entry that
 * refers to it. */
sy_operand sy_store_target(sy_lowering *lowering, uint32_t index);

/* Returns where the current instruction's result goes. If a store follows, that is its variable,
 * and the store is consumed. Otherwise it is a newly pushed slot. */
sy_operand sy_result_operand(sy_lowering *lowering, bool may_be_static);

/* ---- instructions.c ---- */

/* Lowers one instruction, and perhaps some that follow it. */
void sy_lower_instruction(sy_lowering *lowering, const sy_instruction *instruction);
void sy_lower_return(sy_lowering *lowering, sy_operand value);
/* Emits BEGIN_SPILLS or END_SPILLS if the function's stack depth varies. */
void sy_emit_spill_mark(sy_lowering *lowering, sy_action action);

/* ---- branches.c ---- */

/* Lowers a comparison, NOT, conditional jump or short circuit, together with any jump that tests
 * its result. */
void sy_lower_test(sy_lowering *lowering);
void sy_lower_jump(sy_lowering *lowering);
void sy_resolve_jumps(sy_lowering *lowering);
