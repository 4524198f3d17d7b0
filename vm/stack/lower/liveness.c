/* The usual backward data-flow analysis. A set only grows, so each instruction is revisited at most
 * once for each tracked local, and the time is linear in the function's length. */
#include "vm/stack/lower/liveness.h"

enum {
    /* A longer function has sets of one word, which bounds the memory that its lowering takes. */
    LONGEST_FULLY_TRACKED = 1 << 16,
    /* These bound the work for one CLOSURE. Past them, more locals count as live. */
    MOST_CAPTURES_READ = 64,
    FURTHEST_STORE = 64,
};

/* The jumps to each instruction form a list. A link holds a jump's index plus one, or 0. */
typedef struct {
    uint32_t first_jump_here;
    uint32_t next_jump_to_same_target;
    uint32_t next_pending;
    bool is_pending; /* its set has grown, and its predecessors have not been told */
} flow_node;

typedef struct {
    const sy_function *function;
    sy_liveness *liveness;
    flow_node *nodes;
    uint32_t first_pending;
} liveness_solver;

static uint64_t bit_in_word(uint32_t local, uint32_t word) {
    return (uint64_t)(local / SY_LOCALS_PER_WORD == word) << local % SY_LOCALS_PER_WORD;
}

uint64_t sy_captured_locals(const sy_function *function, uint32_t word) {
    if (function->capture_count > MOST_CAPTURES_READ) {
        return UINT64_MAX;
    }
    uint64_t captured = 0;
    for (uint32_t index = 0; index < function->capture_count; index++) {
        if (function->captures[index].is_local) {
            captured |= bit_in_word(function->captures[index].index, word);
        }
    }
    return captured;
}

uint32_t sy_store_after_capture(const sy_bytecode *module, const sy_function *function,
                                uint32_t closure) {
    const sy_function *made = &module->functions[function->code[closure].operand];
    uint32_t end = SY_MIN(function->length, closure + FURTHEST_STORE);
    for (uint32_t index = closure + 1; index < end; index++) {
        const sy_instruction *next = &function->code[index];
        if (next->opcode == SY_OP_STORE_LOCAL) {
            uint32_t word = next->operand / SY_LOCALS_PER_WORD;
            bool captured = sy_captured_locals(made, word) & bit_in_word(next->operand, word);
            return captured ? index : SY_NO_STORE;
        }
        if (next->opcode != SY_OP_CLOSURE && next->opcode != SY_OP_METHOD) {
            break;
        }
    }
    return SY_NO_STORE;
}

static uint64_t locals_read(const sy_bytecode *module, const sy_function *function, uint32_t index,
                            uint32_t word) {
    const sy_instruction *instruction = &function->code[index];
    if (instruction->opcode != SY_OP_CLOSURE) {
        return instruction->opcode == SY_OP_LOAD_LOCAL ? bit_in_word(instruction->operand, word)
                                                       : 0;
    }
    uint64_t read = sy_captured_locals(&module->functions[instruction->operand], word);
    uint32_t existing = function->local_count - word * SY_LOCALS_PER_WORD;
    if (existing < SY_LOCALS_PER_WORD) {
        read &= ((uint64_t)1 << existing) - 1;
    }
    uint32_t store = sy_store_after_capture(module, function, index);
    return store == SY_NO_STORE ? read : read & ~bit_in_word(function->code[store].operand, word);
}

static void make_pending(liveness_solver *self, uint32_t index) {
    flow_node *node = &self->nodes[index];
    if (!node->is_pending) {
        node->is_pending = true;
        node->next_pending = self->first_pending;
        self->first_pending = index + 1;
    }
}

/* What is live before `successor` is live before `index` too, unless that instruction stores it. */
static void propagate(liveness_solver *self, uint32_t index, uint32_t successor) {
    const sy_instruction *instruction = &self->function->code[index];
    uint64_t *before = sy_live_before(self->liveness, index);
    const uint64_t *after = sy_live_before(self->liveness, successor);
    for (uint32_t word = 0; word < self->liveness->words; word++) {
        uint64_t stored =
            instruction->opcode == SY_OP_STORE_LOCAL ? bit_in_word(instruction->operand, word) : 0;
        uint64_t added = after[word] & ~stored & ~before[word];
        if (added != 0) {
            before[word] |= added;
            make_pending(self, index);
        }
    }
}

static void start_with_reads(liveness_solver *self, const sy_bytecode *module) {
    const sy_function *function = self->function;
    for (uint32_t index = 0; index < function->length; index++) {
        const sy_instruction *instruction = &function->code[index];
        if (sy_opcodes[instruction->opcode].operand == SY_OPERAND_LABEL) {
            flow_node *target = &self->nodes[instruction->operand];
            self->nodes[index].next_jump_to_same_target = target->first_jump_here;
            target->first_jump_here = index + 1;
        }
        for (uint32_t word = 0; word < self->liveness->words; word++) {
            uint64_t read = locals_read(module, function, index, word);
            sy_live_before(self->liveness, index)[word] = read;
            if (read != 0) {
                make_pending(self, index);
            }
        }
    }
}

static void solve(liveness_solver *self) {
    while (self->first_pending != 0) {
        uint32_t index = self->first_pending - 1;
        flow_node *node = &self->nodes[index];
        self->first_pending = node->next_pending;
        node->is_pending = false;
        for (uint32_t jump = node->first_jump_here; jump != 0;
             jump = self->nodes[jump - 1].next_jump_to_same_target) {
            propagate(self, jump - 1, index);
        }
        if (index > 0 && sy_falls_through(self->function->code[index - 1].opcode)) {
            propagate(self, index - 1, index);
        }
    }
}

bool sy_liveness_analyze(sy_liveness *liveness, const sy_bytecode *module,
                         const sy_function *function) {
    uint32_t most_words = function->length > LONGEST_FULLY_TRACKED ? 1 : SY_MOST_LIVE_WORDS;
    uint32_t words = (function->local_count + SY_LOCALS_PER_WORD - 1) / SY_LOCALS_PER_WORD;
    size_t count = (size_t)function->length + 1;
    liveness->words = SY_MAX(SY_MIN(words, most_words), 1U);
    liveness->sets = calloc(count * liveness->words, sizeof *liveness->sets);
    if (liveness->sets == NULL || function->local_count == 0) {
        return liveness->sets != NULL;
    }
    liveness_solver self = {function, liveness, calloc(count, sizeof(flow_node)), 0};
    if (self.nodes == NULL) {
        return false;
    }
    start_with_reads(&self, module);
    solve(&self);
    free(self.nodes);
    return true;
}
