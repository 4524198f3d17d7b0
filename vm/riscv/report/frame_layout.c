#include "vm/riscv/report/frame_layout.h"

#include <stdlib.h>

#include "vm/support/array.h"

#define UNKNOWN SY_UNKNOWN_OFFSET

const sy_frame_layout sy_layout_at_entry = {0, UNKNOWN, UNKNOWN, UNKNOWN, true, true, true};

/* A way into an instruction that has still to be followed. */
typedef struct {
    uint64_t address;
    sy_frame_layout layout;
} arrival;

typedef struct {
    arrival *items;
    size_t count;
    size_t capacity;
} arrival_stack;

typedef struct {
    sy_function_table *table;
    sy_address_range function;
    sy_frame_layout *layouts;
    arrival_stack jumps;
    /* These wait until no jump does, in case a call never returns and other code follows it. */
    arrival_stack returns;
    /* For code that only a table of jumps or an exception leads to. */
    sy_frame_layout at_table_jump;
    sy_frame_layout at_call;
    bool is_guessing; /* such code is being followed */
    bool failed;
} layout_search;

/* What is known of the other registers, along one straight run of code. */
typedef struct {
    uint32_t is_constant; /* a bit for each register */
    uint32_t is_table_entry;
    int64_t constants[SY_RISCV_F0];
} register_facts;

/* ---- What an instruction does to a layout ---- */

static int32_t moved(int32_t offset, int64_t distance) {
    int64_t sum = offset + distance;
    return offset == UNKNOWN || sum <= UNKNOWN || sum > INT32_MAX ? UNKNOWN : (int32_t)sum;
}

static int32_t offset_in(const sy_frame_layout *layout, sy_ir_variable base) {
    return base == SY_RISCV_SP ? layout->sp : base == SY_RISCV_S0 ? layout->s0 : UNKNOWN;
}

/* The offset that the instruction puts into its destination. */
static int32_t offset_made(const sy_frame_layout *layout, const register_facts *facts,
                           const sy_riscv_instruction *decoded) {
    int32_t base = offset_in(layout, decoded->rs1);
    bool adds = decoded->opcode == SY_RISCV_ADD;
    if (decoded->opcode == SY_RISCV_ADDI) {
        return moved(base, decoded->immediate);
    }
    if (adds && decoded->rs1 == SY_RISCV_ZERO) {
        return offset_in(layout, decoded->rs2);
    }
    /* A frame that is too large for an immediate is made with a constant in a register. */
    if ((adds || decoded->opcode == SY_RISCV_SUB) && decoded->rd == SY_RISCV_SP &&
        (facts->is_constant >> decoded->rs2 & 1)) {
        return moved(base, adds ? facts->constants[decoded->rs2] : -facts->constants[decoded->rs2]);
    }
    return UNKNOWN;
}

static void update_layout(sy_frame_layout *layout, const register_facts *facts,
                          const sy_riscv_instruction *decoded) {
    int32_t slot = moved(offset_in(layout, decoded->rs1), decoded->immediate);
    bool stores = decoded->opcode == SY_RISCV_SD && slot != UNKNOWN;
    bool loads = decoded->opcode == SY_RISCV_LD && slot != UNKNOWN;
    if (stores && decoded->rs2 == SY_RISCV_RA && layout->has_ra) {
        layout->saved_ra = slot;
    } else if (stores && decoded->rs2 == SY_RISCV_S0 && layout->has_s0) {
        layout->saved_s0 = slot;
    } else if (decoded->rd == SY_RISCV_RA) {
        layout->has_ra = loads && slot == layout->saved_ra;
    } else if (decoded->rd == SY_RISCV_S0) {
        layout->has_s0 = loads && slot == layout->saved_s0;
        layout->s0 = offset_made(layout, facts, decoded);
    } else if (decoded->rd == SY_RISCV_SP) {
        layout->sp = offset_made(layout, facts, decoded);
    }
}

static void update_facts(register_facts *facts, const sy_riscv_instruction *decoded) {
    if (decoded->rd >= SY_RISCV_F0) {
        return;
    }
    uint32_t bit = 1U << decoded->rd;
    bool adds_immediate = decoded->opcode == SY_RISCV_ADDI || decoded->opcode == SY_RISCV_ADDIW;
    bool is_constant = decoded->opcode == SY_RISCV_LUI ||
                       (adds_immediate && (facts->is_constant >> decoded->rs1 & 1));
    /* A table of jumps holds 32-bit addresses or offsets, where a pointer to a function has 64. */
    bool is_table_entry = decoded->opcode == SY_RISCV_LW ||
                          (decoded->opcode == SY_RISCV_ADD &&
                           (facts->is_table_entry & (1U << decoded->rs1 | 1U << decoded->rs2)));
    facts->constants[decoded->rd] =
        is_constant ? facts->constants[decoded->rs1] + decoded->immediate : 0;
    facts->is_constant = (facts->is_constant & ~bit) | (is_constant ? bit : 0);
    facts->is_table_entry = (facts->is_table_entry & ~bit) | (is_table_entry ? bit : 0);
}

/* ---- Following paths ---- */

static bool keep_if_same(int32_t *known, int32_t other) {
    bool is_lost = *known != UNKNOWN && *known != other;
    *known = is_lost ? UNKNOWN : *known;
    return is_lost;
}

/* Keeps only what also holds on a new way in, and returns whether that changed anything. Each field
 * can be lost only once, which bounds how often an instruction is followed. */
static bool join(sy_frame_layout *known, const sy_frame_layout *other, bool is_doubtful) {
    if (!known->is_reached) {
        *known = *other;
        return true;
    }
    bool shares_frame_pointer = known->s0 != UNKNOWN && known->s0 == other->s0;
    if (is_doubtful && known->sp != other->sp && !shares_frame_pointer) {
        return false; /* No compiler joins two such frames, so this way in is not real. */
    }
    bool has_changed = (known->has_ra && !other->has_ra) || (known->has_s0 && !other->has_s0);
    known->has_ra &= other->has_ra;
    known->has_s0 &= other->has_s0;
    has_changed |= keep_if_same(&known->sp, other->sp);
    has_changed |= keep_if_same(&known->s0, other->s0);
    has_changed |= keep_if_same(&known->saved_ra, other->saved_ra);
    has_changed |= keep_if_same(&known->saved_s0, other->saved_s0);
    return has_changed;
}

static void push(layout_search *search, arrival_stack *stack, uint64_t address,
                 sy_frame_layout layout) {
    search->failed |= !SY_ARRAY_RESERVE(stack->items, stack->capacity, stack->count + 1);
    if (!search->failed) {
        stack->items[stack->count++] = (arrival){address, layout};
    }
}

/* Notes where else the instruction may go, and returns whether the path goes straight on. */
static bool note_jump(layout_search *search, const arrival *at, const register_facts *facts,
                      const sy_riscv_instruction *decoded) {
    sy_riscv_action action = sy_riscv_definition_of(decoded)->action;
    if (sy_riscv_is_call(decoded)) {
        search->at_call = at->layout;
        if (action == SY_RISCV_DO_JUMP_REGISTER ||
            sy_call_may_return(search->table, at->address + (uint64_t)decoded->immediate)) {
            push(search, &search->returns, at->address + decoded->length, at->layout);
        }
    } else if (action == SY_RISCV_DO_BRANCH ||
               (action == SY_RISCV_DO_JUMP && decoded->rd == SY_RISCV_DISCARD)) {
        push(search, &search->jumps, at->address + (uint64_t)decoded->immediate, at->layout);
    } else if (action == SY_RISCV_DO_JUMP_REGISTER && decoded->rs1 != SY_RISCV_RA &&
               (at->layout.sp != 0 || (facts->is_table_entry >> decoded->rs1 & 1))) {
        search->at_table_jump = at->layout;
    }
    return action <= SY_RISCV_DO_BRANCH || action == SY_RISCV_DO_SYSTEM_CALL;
}

static void follow(layout_search *search, arrival at, bool is_doubtful) {
    register_facts facts = {.is_constant = 1U << SY_RISCV_ZERO};
    while (sy_range_holds(search->function, at.address)) {
        sy_frame_layout *known = &search->layouts[(at.address - search->function.start) / 2];
        if (!join(known, &at.layout, is_doubtful || search->is_guessing)) {
            return;
        }
        sy_riscv_instruction decoded = sy_decode_at(search->table->executable, at.address);
        at.layout = *known;
        update_layout(&at.layout, &facts, &decoded);
        if (!note_jump(search, &at, &facts, &decoded)) {
            return;
        }
        update_facts(&facts, &decoded);
        at.address += decoded.length;
        is_doubtful = false;
    }
}

static void follow_all_from(layout_search *search, arrival start) {
    follow(search, start, false);
    while (search->jumps.count + search->returns.count > 0) {
        arrival_stack *stack = search->jumps.count > 0 ? &search->jumps : &search->returns;
        follow(search, stack->items[--stack->count], stack == &search->returns);
    }
}

/* The cases of a switch have the frame that its jump had, and an exception's handler has that of
 * the call which threw. */
static void follow_unreached_code(layout_search *search) {
    search->is_guessing = true;
    for (uint64_t address = search->function.start; address < search->function.end;
         address += sy_decode_at(search->table->executable, address).length) {
        sy_frame_layout layout =
            search->at_table_jump.is_reached ? search->at_table_jump : search->at_call;
        if (layout.is_reached &&
            !search->layouts[(address - search->function.start) / 2].is_reached) {
            layout.s0 = layout.s0 == 0 || layout.sp == UNKNOWN ? layout.s0 : UNKNOWN;
            follow_all_from(search, (arrival){address, layout});
        }
    }
}

sy_frame_layout *sy_find_frame_layouts(sy_function_table *table, sy_address_range function) {
    layout_search search = {
        .table = table,
        .function = function,
        .layouts = calloc((function.end - function.start) / 2 + 1, sizeof *search.layouts),
    };
    if (search.layouts != NULL) {
        follow_all_from(&search, (arrival){function.start, sy_layout_at_entry});
        follow_unreached_code(&search);
    }
    free(search.jumps.items);
    free(search.returns.items);
    if (search.failed) {
        free(search.layouts);
        return NULL;
    }
    return search.layouts;
}
