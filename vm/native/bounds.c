/* Finds the loads and stores whose address needs no check.
 *
 * An access is safe if it falls in guest memory or in one of the guards around it. After an access
 * has succeeded, its variable is within one small offset of guest memory, and each small constant
 * that is added moves it at most one further. So the variable can be used again unchecked, until it
 * has taken so many such steps that it might be past a guard. */
#include <string.h>

#include "vm/native/plan.h"

enum {
    STEP_BYTES = 4096, /* the largest offset or constant that counts as small */
    MAXIMUM_STEPS = 6,
    ANYWHERE = UINT8_MAX,
    /* A region that has not settled after this many passes learns nothing across its blocks. */
    MAXIMUM_PASSES = 16,
};

/* The offset of the last access, that of the next, and its width are a step each. */
_Static_assert((MAXIMUM_STEPS + 3) * STEP_BYTES <= SY_NATIVE_GUARD_BYTES,
               "the guards are too small");

/* For each variable, the most steps that it can have taken since it was last used as an address. */
typedef struct {
    uint8_t steps[SY_MAXIMUM_VARIABLES];
} distances;

static bool is_small(int64_t number) {
    return number >= -STEP_BYTES && number <= STEP_BYTES;
}

static uint8_t distance_of_result(const sy_ir_instruction *instruction, const distances *known) {
    bool has_constant = instruction->right == SY_CONSTANT_OPERAND;
    if (instruction->type != SY_IR_I64) {
        return ANYWHERE;
    }
    if (instruction->operation == SY_IR_MOVE && !has_constant) {
        return known->steps[instruction->right];
    }
    if (instruction->operation == SY_IR_ADD && has_constant && is_small(instruction->constant) &&
        known->steps[instruction->left] < MAXIMUM_STEPS) {
        return known->steps[instruction->left] + 1;
    }
    return ANYWHERE;
}

static void follow(sy_ir_instruction *instruction, distances *known) {
    if (instruction->operation == SY_IR_LOAD || instruction->operation == SY_IR_STORE) {
        instruction->is_known_inside = known->steps[instruction->left] != ANYWHERE;
        known->steps[instruction->left] = 0;
    }
    if (instruction->operation == SY_IR_CALL_HELPER) {
        memset(known, ANYWHERE, sizeof *known);
    }
    if (instruction->result != SY_NO_VARIABLE) {
        known->steps[instruction->result] =
            instruction->is_dead ? ANYWHERE : distance_of_result(instruction, known);
    }
}

/* Returns whether the successor now knows less. */
static bool merge(distances *starts, uint32_t successor, const distances *known) {
    if (successor == SY_NO_BLOCK) {
        return false;
    }
    uint8_t *restrict steps = starts[successor].steps;
    uint8_t changes = 0;
    for (size_t variable = 0; variable < SY_MAXIMUM_VARIABLES; variable++) {
        uint8_t farthest = SY_MAX(steps[variable], known->steps[variable]);
        changes |= farthest ^ steps[variable];
        steps[variable] = farthest;
    }
    return changes != 0;
}

/* Returns whether a block that had already been visited now knows less. */
static bool visit_region(const sy_ir_region *region, distances *starts) {
    bool is_unsettled = false;
    for (uint32_t index = 0; index < region->block_count; index++) {
        const sy_ir_block *block = &region->blocks[index];
        distances known = starts[index];
        for (uint32_t at = block->first; at < block->first + block->count; at++) {
            follow(&region->instructions[at], &known);
        }
        is_unsettled |= merge(starts, block->next, &known) && block->next <= index;
        is_unsettled |= merge(starts, block->taken, &known) && block->taken <= index;
    }
    return is_unsettled;
}

bool sy_find_safe_addresses(sy_plan *plan) {
    const sy_ir_region *region = plan->region;
    distances *starts = sy_plan_allocate(plan, region->block_count, sizeof *starts);
    if (starts == NULL) {
        return false;
    }
    for (size_t index = 0; index < region->block_count; index++) {
        if (region->blocks[index].is_entry) {
            memset(&starts[index], ANYWHERE, sizeof *starts);
        }
    }
    for (unsigned pass = 0; pass < MAXIMUM_PASSES; pass++) {
        if (!visit_region(region, starts)) {
            return true;
        }
    }
    memset(starts, ANYWHERE, region->block_count * sizeof *starts);
    visit_region(region, starts);
    return true;
}
