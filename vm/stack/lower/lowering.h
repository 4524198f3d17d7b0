/* The state of one function's lowering, shared by the files that do it.
 *
 * The operand stack is followed symbolically. Pushing a constant, local or global emits nothing:
 * the entry only says where the value is, and the step that pops it reads it from there. An entry
 * is settled, by a move to its own register, when its source may change or paths meet. */
#ifndef SY_STACK_LOWER_LOWERING_H
#define SY_STACK_LOWER_LOWERING_H

#include "vm/stack/lower/flow.h"
#include "vm/stack/lower/unit.h"

/* Only this many entries at the top may be unsettled, which bounds every search for them. */
#define SY_OPERAND_WINDOW 16

typedef struct {
    uint32_t index; /* of a register, or a static */
    bool is_static;
    bool calls_change; /* a captured local, or a global that is assigned */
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
    sy_step lost_step; /* what sy_emit hands out from then on */

    /* For the steps being emitted: their origin, and the locals that hold roots while they run. A
     * local does if it is live, or if an unsettled entry stands for it. */
    sy_step_origin origin;
    uint64_t roots[SY_MOST_LIVE_WORDS];
    int32_t position;
    uint32_t next; /* the first instruction not yet consumed */
    bool reachable;

    uint32_t stack_start; /* the register of the stack's bottom slot */
    uint32_t depth;
    uint32_t settled_depth; /* every entry below this is settled */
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

/* The step is valid until the next one is emitted. */
sy_step *sy_emit(sy_lowering *lowering, sy_action action, sy_operand a, sy_operand b, sy_operand c);

SY_INLINE sy_step *sy_emit_bare(sy_lowering *lowering, sy_action action) {
    return sy_emit(lowering, action, SY_NO_OPERAND, SY_NO_OPERAND, SY_NO_OPERAND);
}

/* Steps emitted from now on belong to `instruction`, and run just before the one at `point`. */
void sy_set_origin(sy_lowering *lowering, uint32_t instruction, uint32_t point);

/* Emits a copy of an earlier step, with its origin and roots. */
sy_step *sy_emit_copy(sy_lowering *lowering, size_t index);

/* The opcode of the instruction `ahead` of the next one, if it may be folded into the current
 * one; otherwise -1. */
int sy_upcoming(const sy_lowering *lowering, uint32_t ahead);

void sy_push(sy_lowering *lowering, sy_operand operand);
sy_operand sy_pop(sy_lowering *lowering);
sy_operand sy_peek(const sy_lowering *lowering, uint32_t below_top);

/* Settles the top `count` entries, pops them, and returns the register of the first. */
sy_operand sy_pop_settled(sy_lowering *lowering, uint32_t count);
/* Pushes entries whose values are already in their registers. */
void sy_push_settled(sy_lowering *lowering, uint32_t count);
void sy_settle_before_call(sy_lowering *lowering);
/* Leaves the stack as every label expects it: settled, or on the side stack. */
void sy_leave_block(sy_lowering *lowering);
/* Brings values back from the side stack until `count` are in registers. */
void sy_unspill(sy_lowering *lowering, uint32_t count);

sy_operand sy_local(const sy_lowering *lowering, uint32_t local);
sy_operand sy_global(const sy_lowering *lowering, uint32_t name);
bool sy_is_defined(const sy_lowering *lowering, uint32_t name);

/* The variable that the store at `index` writes, with every entry that reads it settled. */
sy_operand sy_store_target(sy_lowering *lowering, uint32_t index);

/* Where the current instruction's result goes: straight to the variable of a store that follows,
 * which is then consumed, or else to a newly pushed slot. */
sy_operand sy_result_operand(sy_lowering *lowering, bool may_be_static);

/* ---- instructions.c ---- */

/* It may consume those that follow too. */
void sy_lower_instruction(sy_lowering *lowering, const sy_instruction *instruction);
void sy_lower_return(sy_lowering *lowering, sy_operand value);
/* BEGIN_SPILLS or END_SPILLS, if the function's depth varies. */
void sy_emit_spill_mark(sy_lowering *lowering, sy_action action);

/* ---- branches.c ---- */

/* A comparison, NOT, a conditional jump or a short circuit, with whatever tests its result. */
void sy_lower_test(sy_lowering *lowering);
void sy_lower_jump(sy_lowering *lowering);
void sy_resolve_jumps(sy_lowering *lowering);

#endif
