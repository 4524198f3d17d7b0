#include "vm/stack/lower/flow.h"

#include <stdlib.h>

/* Bounds each search, which keeps the analysis linear and ends it on a cycle of jumps. */
enum { MOST_HOPS = 16 };

static int opcode_at(const sy_flow *flow, uint32_t index) {
    return index < flow->function->length ? flow->function->code[index].opcode : -1;
}

static bool tests_truth(int opcode) {
    return opcode == SY_OP_JUMP_IF || opcode == SY_OP_JUMP_IF_NOT;
}

static bool is_jump(const sy_function *function, uint32_t index) {
    return sy_opcodes[function->code[index].opcode].operand == SY_OPERAND_LABEL &&
           function->depths[index] != SY_UNREACHABLE;
}

static sy_edge take(const sy_flow *flow, sy_edge edge, uint32_t jump) {
    uint32_t target = flow->function->code[jump].operand;
    return (sy_edge){target, edge.cost + (int32_t)(jump + 1) - (int32_t)target};
}

static sy_edge follow_jumps(const sy_flow *flow, sy_edge edge) {
    int hops = flow->optimize ? MOST_HOPS : 0;
    for (; hops > 0 && opcode_at(flow, edge.target) == SY_OP_JUMP; hops--) {
        edge = take(flow, edge, edge.target);
    }
    return edge;
}

sy_edge sy_flow_edge(const sy_flow *flow, uint32_t jump) {
    return follow_jumps(flow, take(flow, (sy_edge){0}, jump));
}

static bool keeps_tested_value(const sy_flow *flow, uint32_t index) {
    return opcode_at(flow, index) == SY_OP_DUP && tests_truth(opcode_at(flow, index + 1)) &&
           opcode_at(flow, index + 2) == SY_OP_POP;
}

bool sy_flow_short_circuit(const sy_flow *flow, uint32_t index, sy_edge *edge) {
    if (!flow->optimize || !keeps_tested_value(flow, index) || flow->points[index + 1].is_target ||
        flow->points[index + 2].is_target) {
        return false;
    }
    bool truthy = opcode_at(flow, index + 1) == SY_OP_JUMP_IF;
    sy_edge path = take(flow, (sy_edge){0}, index + 1);
    for (int hops = 0; hops < MOST_HOPS; hops++) {
        uint32_t at = path.target;
        bool kept = keeps_tested_value(flow, at);
        int test = opcode_at(flow, kept ? at + 1 : at);
        if (test == SY_OP_NOT) {
            truthy = !truthy;
            path.target++;
        } else if (kept && truthy == (test == SY_OP_JUMP_IF)) {
            path = take(flow, path, at + 1);
        } else if (tests_truth(test) || test == SY_OP_POP) {
            bool jumps = tests_truth(test) && truthy == (test == SY_OP_JUMP_IF);
            path = jumps ? take(flow, path, at) : (sy_edge){at + (kept ? 3 : 1), path.cost};
            *edge = follow_jumps(flow, path);
            return true;
        } else {
            break;
        }
    }
    return false;
}

static void find_targets(sy_flow *flow) {
    const sy_function *function = flow->function;
    uint32_t furthest_target = 0;
    for (uint32_t index = 0; index < function->length; index++) {
        flow->points[index].dominates = furthest_target <= index;
        if (is_jump(function, index)) {
            uint32_t target = function->code[index].operand;
            flow->points[target].is_target = true;
            furthest_target = SY_MAX(furthest_target, target);
        }
    }
}

/* No label falls inside a short circuit, since every search enters one at its DUP. */
static void find_labels(sy_flow *flow) {
    const sy_function *function = flow->function;
    for (uint32_t index = 0; index < function->length; index++) {
        sy_edge edge;
        if (function->depths[index] != SY_UNREACHABLE &&
            sy_flow_short_circuit(flow, index, &edge)) {
            flow->points[edge.target].is_label = true;
            index += 2;
        } else if (is_jump(function, index)) {
            flow->points[sy_flow_edge(flow, index).target].is_label = true;
        }
    }
}

static uint64_t captured_by(const sy_function *function) {
    if (function->capture_count > SY_TRACKED_LOCALS) {
        return UINT64_MAX; /* reading them all at each CLOSURE would not be linear */
    }
    uint64_t captured = 0;
    for (uint32_t index = 0; index < function->capture_count; index++) {
        if (function->captures[index].is_local) {
            captured |= sy_local_bit(function->captures[index].index);
        }
    }
    return captured;
}

/* Returns the locals that the instruction reads. */
static uint64_t note_local_use(sy_flow *flow, const sy_bytecode *module,
                               const sy_instruction *instruction, uint64_t *assigned) {
    if (instruction->opcode == SY_OP_STORE_LOCAL && instruction->operand < SY_TRACKED_LOCALS) {
        *assigned |= sy_local_bit(instruction->operand);
    } else if (instruction->opcode == SY_OP_CLOSURE) {
        uint64_t captured = captured_by(&module->functions[instruction->operand]);
        flow->captured |= captured;
        return captured;
    }
    return instruction->opcode == SY_OP_LOAD_LOCAL ? sy_local_bit(instruction->operand) : 0;
}

/* One forward pass, which assumes that a backward jump brings all that its target already had. If
 * one does not, nothing is known and every local is cleared. */
static void find_unassigned_reads(sy_flow *flow, const sy_bytecode *module) {
    const sy_function *function = flow->function;
    uint64_t assigned = sy_local_bit(function->arity) - 1;
    for (uint32_t index = 0; index < function->length; index++) {
        const sy_instruction *instruction = &function->code[index];
        assigned &= flow->points[index].assigned;
        flow->points[index].assigned = assigned;
        uint64_t read = note_local_use(flow, module, instruction, &assigned);
        flow->read_unassigned |= read & ~assigned;
        if (is_jump(function, index)) {
            uint64_t *at_target = &flow->points[instruction->operand].assigned;
            if (instruction->operand <= index && (*at_target & ~assigned) != 0) {
                flow->read_unassigned = UINT64_MAX;
            }
            *at_target &= assigned;
        }
    }
}

bool sy_flow_analyze(sy_flow *flow, const sy_bytecode *module) {
    size_t count = (size_t)flow->function->length + 1;
    flow->points = malloc(count * sizeof *flow->points);
    if (flow->points == NULL) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        flow->points[index] = (sy_flow_point){.assigned = UINT64_MAX};
    }
    find_targets(flow);
    find_labels(flow);
    find_unassigned_reads(flow, module);
    if (!flow->optimize) {
        flow->read_unassigned = UINT64_MAX;
    }
    return true;
}
