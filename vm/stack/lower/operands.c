/* Emitting steps, and the symbolic operand stack. */
#include "vm/stack/lower/lowering.h"
#include "vm/support/array.h"

sy_step *sy_emit(sy_lowering *lowering, sy_action action, sy_operand a, sy_operand b,
                 sy_operand c) {
    size_t index = lowering->step_count;
    if (!SY_ARRAY_RESERVE(lowering->steps, lowering->step_capacity, index + 1) ||
        !SY_ARRAY_RESERVE(lowering->origins, lowering->origin_capacity, index + 1)) {
        lowering->out_of_memory = true;
        return &lowering->lost_step;
    }
    lowering->step_count++;
    lowering->origins[index] = lowering->origin;
    lowering->steps[index] = (sy_step){
        .handler = lowering->handler,
        .a = a.index * (uint32_t)sizeof(sy_value),
        .b = b.index * (uint32_t)sizeof(sy_value),
        .c = c.index * (uint32_t)sizeof(sy_value),
        .position = lowering->position,
        .action = (uint8_t)action,
        .statics =
            a.is_static * SY_STATIC_A | b.is_static * SY_STATIC_B | c.is_static * SY_STATIC_C,
    };
    return &lowering->steps[index];
}

int sy_upcoming(const sy_lowering *lowering, uint32_t ahead) {
    uint32_t index = lowering->next + ahead;
    bool foldable = lowering->flow.optimize && index < lowering->function->length &&
                    !lowering->flow.points[index].is_label;
    return foldable ? lowering->function->code[index].opcode : -1;
}

static bool same_place(sy_operand left, sy_operand right) {
    return left.index == right.index && left.is_static == right.is_static;
}

static sy_operand *entry_at(sy_lowering *lowering, uint32_t depth) {
    return &lowering->window[depth % SY_OPERAND_WINDOW];
}

_Static_assert(SY_OPERAND_WINDOW <= 16 && SY_MAXIMUM_INSTRUCTIONS + SY_MAXIMUM_SLOTS < 1 << 24,
               "an origin's fields hold these");

static void note_in_use(sy_lowering *lowering, uint32_t index) {
    sy_step_origin *origin = &lowering->origin;
    uint32_t below_top = origin->live_registers - 1 - index;
    if (index < lowering->stack_start) {
        origin->stale_locals &= ~sy_local_bit(index);
    } else if (below_top < SY_OPERAND_WINDOW) {
        origin->stale_slots &= ~(1U << below_top);
    }
}

/* A local that is not cleared on entry is stored before it is read, so until then it is stale. */
void sy_set_origin(sy_lowering *lowering, uint32_t instruction, uint32_t point) {
    const sy_flow *flow = &lowering->flow;
    uint64_t in_use = flow->points[point].assigned | flow->read_unassigned | flow->captured;
    lowering->origin = (sy_step_origin){
        .instruction = instruction,
        .live_registers = lowering->stack_start + lowering->depth,
        .stale_slots = (1U << (lowering->depth - lowering->settled_depth)) - 1,
        .stale_locals = (sy_local_bit(lowering->function->local_count) - 1) & ~in_use,
    };
    for (uint32_t depth = lowering->settled_depth; depth < lowering->depth; depth++) {
        if (!entry_at(lowering, depth)->is_static) {
            note_in_use(lowering, entry_at(lowering, depth)->index);
        }
    }
}

static void settle(sy_lowering *lowering, uint32_t depth) {
    sy_operand *entry = entry_at(lowering, depth);
    sy_operand slot = sy_stack_slot(lowering, depth);
    if (!same_place(*entry, slot)) {
        sy_emit(lowering, SY_ACTION_MOVE, slot, *entry, SY_NO_OPERAND);
        note_in_use(lowering, slot.index);
        *entry = slot;
    }
}

static void settle_from(sy_lowering *lowering, uint32_t depth) {
    for (depth = SY_MAX(depth, lowering->settled_depth); depth < lowering->depth; depth++) {
        settle(lowering, depth);
    }
}

static void set_depth(sy_lowering *lowering, uint32_t depth) {
    lowering->depth = depth;
    lowering->settled_depth = SY_MIN(lowering->settled_depth, depth);
    lowering->deepest = SY_MAX(lowering->deepest, depth);
}

void sy_push(sy_lowering *lowering, sy_operand operand) {
    uint32_t depth = lowering->depth;
    if (depth - lowering->settled_depth == SY_OPERAND_WINDOW) {
        settle(lowering, lowering->settled_depth++);
    }
    *entry_at(lowering, depth) = operand;
    set_depth(lowering, depth + 1);
    if (!lowering->flow.optimize) {
        settle(lowering, depth);
    }
}

sy_operand sy_peek(const sy_lowering *lowering, uint32_t below_top) {
    uint32_t depth = lowering->depth - 1 - below_top;
    return depth < lowering->settled_depth ? sy_stack_slot(lowering, depth)
                                           : lowering->window[depth % SY_OPERAND_WINDOW];
}

sy_operand sy_pop(sy_lowering *lowering) {
    sy_operand top = sy_peek(lowering, 0);
    set_depth(lowering, lowering->depth - 1);
    return top;
}

sy_operand sy_pop_settled(sy_lowering *lowering, uint32_t count) {
    settle_from(lowering, lowering->depth - count);
    set_depth(lowering, lowering->depth - count);
    return sy_stack_slot(lowering, lowering->depth);
}

void sy_push_settled(sy_lowering *lowering, uint32_t count) {
    settle_from(lowering, 0);
    set_depth(lowering, lowering->depth + count);
    lowering->settled_depth = lowering->depth;
}

void sy_settle_before_call(sy_lowering *lowering) {
    for (uint32_t depth = lowering->settled_depth; depth < lowering->depth; depth++) {
        if (entry_at(lowering, depth)->calls_change) {
            settle(lowering, depth);
        }
    }
}

static sy_step *emit_spill(sy_lowering *lowering, sy_action action) {
    return sy_emit(lowering, action, sy_register(lowering->function->local_count),
                   sy_stack_slot(lowering, 0), SY_NO_OPERAND);
}

void sy_leave_block(sy_lowering *lowering) {
    sy_push_settled(lowering, 0);
    if (lowering->function->variable_depth && lowering->depth > 0) {
        emit_spill(lowering, SY_ACTION_SPILL)->d = lowering->depth;
        set_depth(lowering, 0);
    }
}

void sy_unspill(sy_lowering *lowering, uint32_t count) {
    if (lowering->depth < count) {
        sy_push_settled(lowering, 0);
        sy_step *step = emit_spill(lowering, SY_ACTION_UNSPILL);
        step->c = lowering->depth;
        step->d = count - lowering->depth;
        sy_push_settled(lowering, count - lowering->depth);
    }
}

sy_operand sy_local(const sy_lowering *lowering, uint32_t local) {
    return (sy_operand){.index = local,
                        .calls_change = (lowering->flow.captured & sy_local_bit(local)) != 0};
}

sy_operand sy_global(const sy_lowering *lowering, uint32_t name) {
    const sy_unit_name *global = &lowering->unit->names[name];
    return (sy_operand){
        .index = global->slot, .is_static = true, .calls_change = global->changes > 1};
}

static bool is_main(const sy_lowering *lowering) {
    return lowering->function == &lowering->unit->module->functions[SY_MAIN_FUNCTION];
}

bool sy_is_defined(const sy_lowering *lowering, uint32_t name) {
    const sy_unit_name *global = &lowering->unit->names[name];
    return lowering->flow.optimize &&
           (lowering->unit->statics->values[global->slot] != SY_UNDEFINED ||
            (global->main_defines && is_main(lowering)));
}

sy_operand sy_store_target(sy_lowering *lowering, uint32_t index) {
    const sy_instruction *store = &lowering->function->code[index];
    bool is_local = store->opcode == SY_OP_STORE_LOCAL;
    sy_operand target =
        is_local ? sy_local(lowering, store->operand) : sy_global(lowering, store->operand);
    if (!is_local && is_main(lowering) && lowering->flow.points[index].dominates) {
        lowering->unit->names[store->operand].main_defines = true;
    }
    for (uint32_t depth = lowering->settled_depth; depth < lowering->depth; depth++) {
        if (same_place(*entry_at(lowering, depth), target)) {
            settle(lowering, depth);
        }
    }
    return target;
}

static bool is_plain_store(const sy_lowering *lowering, uint32_t ahead, bool may_be_static) {
    int opcode = sy_upcoming(lowering, ahead);
    if (opcode == SY_OP_ASSIGN) {
        uint32_t name = lowering->function->code[lowering->next + ahead].operand;
        return may_be_static && sy_is_defined(lowering, name);
    }
    return opcode == SY_OP_STORE_LOCAL || (opcode == SY_OP_STORE && may_be_static);
}

sy_operand sy_result_operand(sy_lowering *lowering, bool may_be_static) {
    bool is_kept = sy_upcoming(lowering, 0) == SY_OP_DUP;
    sy_operand target = sy_stack_slot(lowering, lowering->depth);
    if (is_plain_store(lowering, is_kept, may_be_static)) {
        target = sy_store_target(lowering, lowering->next + is_kept);
        lowering->next += 1U + is_kept;
        if (!is_kept) {
            return target;
        }
    }
    sy_push(lowering, target);
    return target;
}
