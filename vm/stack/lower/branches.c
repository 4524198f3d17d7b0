/* Emits the steps for tests and jumps. Until sy_resolve_jumps runs, a jump's label holds its
 * target, as an instruction's index or as the complement of a step's index. */
#include "vm/stack/lower/lowering.h"

enum { LONGEST_COPIED_CONDITION = 5 };

static void set_target(sy_step *step, sy_edge edge) {
    step->jump.label = (int32_t)edge.target;
    step->jump.cost = edge.cost;
}

static bool tests_zero(int opcode) {
    return opcode == SY_OP_JUMPIFZERO || opcode == SY_OP_JUMPIFNONZERO;
}

/* Consumes the jump or short circuit at `index`, if there is one. */
static bool take_branch(sy_lowering *lowering, uint32_t index, sy_edge *edge, bool *on_true) {
    uint32_t jump = index;
    if (sy_flow_short_circuit(&lowering->flow, index, edge)) {
        jump = index + 1;
        lowering->next = index + 3;
    } else if (sy_is_conditional_jump(lowering->function->code[index].opcode)) {
        *edge = sy_flow_edge(&lowering->flow, index);
        lowering->next = index + 1;
    } else {
        return false;
    }
    *on_true = sy_jumps_on_true(lowering->function->code[jump].opcode);
    return true;
}

typedef struct {
    sy_opcode opcode;
    sy_operand first;
    sy_operand second;
    bool sense;
} test_form;

static test_form pop_test(sy_lowering *lowering, sy_opcode opcode) {
    sy_operand right = sy_pop(lowering);
    if (tests_zero(opcode)) {
        return (test_form){SY_OP_JUMPIFZERO, right, SY_NO_OPERAND, false};
    }
    if (sy_opcodes[opcode].pops == 1) {
        return (test_form){SY_OP_JUMP_IF, right, SY_NO_OPERAND, opcode != SY_OP_NOT};
    }
    sy_operand left = sy_pop(lowering);
    bool reversed = opcode == SY_OP_GT || opcode == SY_OP_LE;
    return (test_form){opcode, reversed ? right : left, reversed ? left : right, true};
}

void sy_lower_test(sy_lowering *lowering) {
    uint32_t index = lowering->next - 1;
    test_form condition = pop_test(lowering, lowering->function->code[index].opcode);
    sy_edge edge;
    bool on_true = true;
    bool branches = take_branch(lowering, index, &edge, &on_true);
    if (!branches) {
        for (; sy_upcoming(lowering, 0) == SY_OP_NOT; lowering->next++) {
            condition.sense = !condition.sense;
        }
        /* A spill belongs to the jump, so it must not be moved ahead of the test. */
        bool spills = lowering->function->variable_depth && lowering->depth > 0;
        branches = !spills && sy_upcoming(lowering, 0) >= 0 &&
                   take_branch(lowering, lowering->next, &edge, &on_true);
    }
    sy_step *step;
    if (branches) {
        sy_leave_block(lowering);
        step =
            sy_emit(lowering, SY_ACTION_BRANCH, SY_NO_OPERAND, condition.first, condition.second);
        set_target(step, edge);
    } else {
        sy_operand result = sy_result_operand(lowering, true);
        step = sy_emit(lowering, SY_ACTION_TEST, result, condition.first, condition.second);
    }
    step->detail = (uint8_t)condition.opcode;
    step->sense = condition.sense == on_true;
}

/* Returns the index of the branch that ends a short run of steps from `first`, or SIZE_MAX. */
static size_t find_loop_test(const sy_lowering *lowering, size_t first) {
    size_t end = SY_MIN(lowering->step_count, first + LONGEST_COPIED_CONDITION);
    for (size_t index = first; index < end; index++) {
        if (lowering->steps[index].action == SY_ACTION_BRANCH) {
            return index;
        }
        if (lowering->steps[index].action == SY_ACTION_JUMP) {
            break;
        }
    }
    return SIZE_MAX;
}

/* Copies a loop's test to the loop's end, with its branch inverted to jump back to the body. The
 * copies run in place of the jump back, so their positions include its cost. `jump` is changed into
 * the jump that leaves the loop. */
static void repeat_loop_test(sy_lowering *lowering, size_t first, size_t branch, sy_step *jump) {
    sy_step *copy = NULL;
    for (size_t index = first; index <= branch; index++) {
        copy = sy_emit_copy(lowering, index);
        copy->position += (int32_t)jump->jump.cost;
    }
    if (copy != NULL) {
        int64_t back_cost = jump->jump.cost;
        jump->position = copy->position;
        jump->jump.label = copy->jump.label;
        jump->jump.cost = back_cost + copy->jump.cost;
        copy->sense = !copy->sense;
        copy->jump.label = ~(int32_t)(branch + 1);
        copy->jump.cost = back_cost;
    }
}

void sy_lower_jump(sy_lowering *lowering) {
    uint32_t index = lowering->next - 1;
    sy_edge edge = sy_flow_edge(&lowering->flow, index);
    sy_leave_block(lowering);
    sy_step jump = {
        .handler = lowering->handler, .action = SY_ACTION_JUMP, .position = lowering->position};
    set_target(&jump, edge);
    /* Many jumps back to one test must not multiply the memory that a module's steps take. */
    bool has_room = lowering->step_count < (size_t)index * 2;
    if (lowering->flow.optimize && edge.target <= index && has_room) {
        size_t first = lowering->flow.points[edge.target].step;
        size_t branch = find_loop_test(lowering, first);
        if (branch != SIZE_MAX) {
            repeat_loop_test(lowering, first, branch, &jump);
        }
    }
    *sy_emit(lowering, SY_ACTION_JUMP, SY_NO_OPERAND, SY_NO_OPERAND, SY_NO_OPERAND) = jump;
    lowering->reachable = false;
}

void sy_resolve_jumps(sy_lowering *lowering) {
    for (size_t index = 0; index < lowering->step_count; index++) {
        sy_step *step = &lowering->steps[index];
        if (step->action == SY_ACTION_JUMP || step->action == SY_ACTION_BRANCH) {
            int32_t target = step->jump.label;
            target = target < 0 ? ~target : (int32_t)lowering->flow.points[target].step;
            step->jump.target = &lowering->steps[target];
        }
    }
}
