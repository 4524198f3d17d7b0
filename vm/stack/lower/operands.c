/* Emits steps, and keeps the symbolic operand stack. */
#include "vm/stack/lower/lowering.h"
#include "vm/support/array.h"

sy_step *sy_emit(sy_lowering *lowering, sy_action action, sy_operand a, sy_operand b,
                 sy_operand c) {
    size_t index = lowering->step_count;
    size_t words = lowering->flow.liveness.words;
    if (!SY_ARRAY_RESERVE(lowering->steps, lowering->step_capacity, index + 1) ||
        !SY_ARRAY_RESERVE(lowering->origins, lowering->origin_capacity, index + 1) ||
        !SY_ARRAY_RESERVE(lowering->root_locals, lowering->root_capacity, (index + 1) * words)) {
        lowering->out_of_memory = true;
        return &lowering->lost_step;
    }
    lowering->step_count++;
    lowering->origins[index] = lowering->origin;
    memcpy(lowering->root_locals + index * words, lowering->roots, words * sizeof(uint64_t));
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

sy_step *sy_emit_copy(sy_lowering *lowering, size_t index) {
    size_t words = lowering->flow.liveness.words;
    lowering->origin = lowering->origins[index];
    memcpy(lowering->roots, lowering->root_locals + index * words, words * sizeof(uint64_t));
    sy_step *copy = sy_emit_bare(lowering, SY_ACTION_NOTHING);
    *copy = lowering->steps[index];
    return copy;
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

_Static_assert(SY_OPERAND_WINDOW <= 16, "an origin has one bit for each waiting entry");

/* Records that the register holds the value of an entry of the operand stack. */
static void note_in_use(sy_lowering *lowering, uint32_t index) {
    sy_step_origin *origin = &lowering->origin;
    uint32_t below_top = origin->used_registers - origin->call_operands - 1 - index;
    if (index >= lowering->stack_start) {
        origin->unused_slots &= below_top < SY_OPERAND_WINDOW ? ~(1U << below_top) : ~0U;
    } else if (index / SY_LOCALS_PER_WORD < lowering->flow.liveness.words) {
        lowering->roots[index / SY_LOCALS_PER_WORD] |= (uint64_t)1 << index % SY_LOCALS_PER_WORD;
    }
}

void sy_set_origin(sy_lowering *lowering, uint32_t instruction, uint32_t point) {
    const sy_liveness *liveness = &lowering->flow.liveness;
    lowering->origin = (sy_step_origin){
        .instruction = instruction,
        .used_registers = lowering->stack_start + lowering->depth,
        .unused_slots = (uint16_t)((1U << (lowering->depth - lowering->materialized_depth)) - 1),
    };
    memcpy(lowering->roots, sy_live_before(liveness, point), liveness->words * sizeof(uint64_t));
    for (uint32_t depth = lowering->materialized_depth; depth < lowering->depth; depth++) {
        if (!entry_at(lowering, depth)->is_static) {
            note_in_use(lowering, entry_at(lowering, depth)->index);
        }
    }
}

static void materialize(sy_lowering *lowering, uint32_t depth) {
    sy_operand *entry = entry_at(lowering, depth);
    sy_operand slot = sy_stack_slot(lowering, depth);
    if (!same_place(*entry, slot)) {
        sy_emit(lowering, SY_ACTION_MOVE, slot, *entry, SY_NO_OPERAND);
        note_in_use(lowering, slot.index);
        *entry = slot;
    }
}

static void materialize_from(sy_lowering *lowering, uint32_t depth) {
    for (depth = SY_MAX(depth, lowering->materialized_depth); depth < lowering->depth; depth++) {
        materialize(lowering, depth);
    }
}

static void set_depth(sy_lowering *lowering, uint32_t depth) {
    lowering->depth = depth;
    lowering->materialized_depth = SY_MIN(lowering->materialized_depth, depth);
    assert(depth <= lowering->flow.stack_size);
}

void sy_push(sy_lowering *lowering, sy_operand operand) {
    uint32_t depth = lowering->depth;
    if (depth - lowering->materialized_depth == SY_OPERAND_WINDOW) {
        materialize(lowering, lowering->materialized_depth++);
    }
    *entry_at(lowering, depth) = operand;
    set_depth(lowering, depth + 1);
    if (!lowering->flow.optimize) {
        materialize(lowering, depth);
    }
}

sy_operand sy_peek(const sy_lowering *lowering, uint32_t below_top) {
    uint32_t depth = lowering->depth - 1 - below_top;
    return depth < lowering->materialized_depth ? sy_stack_slot(lowering, depth)
                                                : lowering->window[depth % SY_OPERAND_WINDOW];
}

sy_operand sy_pop(sy_lowering *lowering) {
    sy_operand top = sy_peek(lowering, 0);
    set_depth(lowering, lowering->depth - 1);
    return top;
}

sy_operand sy_pop_materialized(sy_lowering *lowering, uint32_t count) {
    materialize_from(lowering, lowering->depth - count);
    set_depth(lowering, lowering->depth - count);
    return sy_stack_slot(lowering, lowering->depth);
}

void sy_push_materialized(sy_lowering *lowering, uint32_t count) {
    materialize_from(lowering, 0);
    set_depth(lowering, lowering->depth + count);
    lowering->materialized_depth = lowering->depth;
}

void sy_materialize_before_call(sy_lowering *lowering) {
    for (uint32_t depth = lowering->materialized_depth; depth < lowering->depth; depth++) {
        if (entry_at(lowering, depth)->calls_change) {
            materialize(lowering, depth);
        }
    }
}

static sy_step *emit_spill(sy_lowering *lowering, sy_action action) {
    return sy_emit(lowering, action, sy_register(lowering->function->local_count),
                   sy_stack_slot(lowering, 0), SY_NO_OPERAND);
}

void sy_leave_block(sy_lowering *lowering) {
    sy_push_materialized(lowering, 0);
    if (lowering->function->variable_depth && lowering->depth > 0) {
        emit_spill(lowering, SY_ACTION_SPILL)->d = lowering->depth;
        set_depth(lowering, 0);
    }
}

void sy_unspill(sy_lowering *lowering, uint32_t count) {
    if (lowering->depth < count) {
        sy_push_materialized(lowering, 0);
        sy_step *step = emit_spill(lowering, SY_ACTION_UNSPILL);
        step->c = lowering->depth;
        step->d = count - lowering->depth;
        sy_push_materialized(lowering, count - lowering->depth);
    }
}

sy_operand sy_local(const sy_lowering *lowering, uint32_t local) {
    return (sy_operand){.index = local,
                        .calls_change = sy_flow_is_captured(&lowering->flow, local)};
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
    for (uint32_t depth = lowering->materialized_depth; depth < lowering->depth; depth++) {
        if (same_place(*entry_at(lowering, depth), target)) {
            materialize(lowering, depth);
        }
    }
    return target;
}

/* Whether the instruction `ahead` is a store that the step before it can do. In a session, a
 * variable that a later run can see is not stored early, since the limit may fall on its store. */
static bool is_plain_store(const sy_lowering *lowering, uint32_t ahead, bool may_be_static) {
    int opcode = sy_upcoming(lowering, ahead);
    if (opcode != SY_OP_STORE_LOCAL && opcode != SY_OP_STORE && opcode != SY_OP_ASSIGN) {
        return false;
    }
    uint32_t variable = lowering->function->code[lowering->next + ahead].operand;
    bool outlives = lowering->unit->statics->outlive_limit;
    if (opcode == SY_OP_STORE_LOCAL) {
        return !(outlives && sy_flow_is_captured(&lowering->flow, variable));
    }
    return may_be_static && !outlives &&
           (opcode == SY_OP_STORE || sy_is_defined(lowering, variable));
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
