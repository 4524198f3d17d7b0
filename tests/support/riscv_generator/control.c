/* The statements that jump: branches, loops, calls and returns. */
#include "tests/support/riscv_generator/internal.h"

enum { CHUNK_BYTES = 64 << 10, CASE_COUNT = 4 };

static sy_label new_label(generator *self) {
    return sy_code_new_label(&self->code);
}

static void place(generator *self, sy_label label) {
    sy_code_place(&self->code, label);
}

/* ---- Branches ---- */

/* Only a branch that goes a short way may be compressed. */
static void add_branch(generator *self, sy_label target, bool is_near) {
    sy_riscv_instruction branch = sy_random_instruction(
        self, sy_opcode_between(self, SY_RISCV_DO_BRANCH, SY_RISCV_DO_BRANCH));
    branch.immediate = 0;
    if (is_near && branch.opcode <= SY_RISCV_BNE && ONE_IN(2)) {
        branch.length = 2;
        branch.rs1 = SY_RISCV_A0;
        branch.rs2 = SY_RISCV_ZERO;
    }
    if (ONE_IN(2)) { /* A test that goes each way about as often. */
        branch.rs1 = branch.length == 2 ? branch.rs1 : (sy_ir_variable)sy_free_register(self, 0);
        branch.rs2 = SY_RISCV_ZERO;
        ADD(SLLI, branch.rs1, self->sum, 0, BELOW(64));
        ADD(SRAI, branch.rs1, branch.rs1, 0, 63);
    }
    sy_code_add_towards(&self->code, branch, target);
}

/* A branch over one to three instructions, which a translator may turn into a conditional move. */
static void add_skip(generator *self) {
    sy_label end = new_label(self);
    unsigned result = sy_free_register(self, 0);
    add_branch(self, end, true);
    for (size_t count = 1 + BELOW(5) / 2; count > 0; count--) {
        sy_riscv_instruction instruction = sy_random_instruction(
            self, sy_opcode_between(self, SY_RISCV_DO_ARITHMETIC, SY_RISCV_DO_ADDRESS));
        if (ONE_IN(3)) {
            instruction = SY_INSTRUCTION(ADD, result, 0, sy_any_register(self), 0);
        }
        instruction.rd = (sy_ir_variable)result;
        if (ONE_IN(3)) {
            sy_add_arithmetic(self);
        } else {
            sy_code_add(&self->code, instruction);
        }
    }
    place(self, end);
    if (ONE_IN(2)) {
        sy_add_observation(self, result);
    }
}

static void add_choice(generator *self, size_t bytes) {
    sy_label otherwise = new_label(self);
    sy_label end = new_label(self);
    add_branch(self, otherwise, false);
    sy_add_statements(self, BELOW(bytes / 2 + 1));
    if (ONE_IN(2)) {
        sy_riscv_instruction jump = SY_INSTRUCTION(JAL, 0, 0, 0, 0);
        jump.length = ONE_IN(2) ? 2 : 4;
        sy_code_add_towards(&self->code, jump, end);
        place(self, otherwise);
        sy_add_statements(self, BELOW(bytes / 2 + 1));
    } else {
        place(self, otherwise);
    }
    place(self, end);
}

/* The second half of a `lui` is an instruction too, and a branch may go there. */
static void add_overlap(generator *self) {
    ADD(BLT, 0, self->sum, 0, 6);
    ADD(LUI, sy_free_register(self, 0), 0, 0, (uint32_t)sy_harmless_half(self) << 16);
}

/* ---- Loops ---- */

static sy_label begin_loop_at(generator *self) {
    sy_label top = new_label(self);
    self->loop_ends[self->depth++] = new_label(self);
    place(self, top);
    return top;
}

sy_label sy_begin_loop(generator *self, unsigned turns) {
    LOAD_CONSTANT(self->counters[self->depth], turns);
    return begin_loop_at(self);
}

void sy_end_loop(generator *self, sy_label top) {
    unsigned counter = self->counters[--self->depth];
    sy_label end = self->loop_ends[self->depth];
    sy_code_add(&self->code, ONE_IN(2) ? SY_INSTRUCTION(ADDI, counter, counter, 0, -1)
                                       : SY_INSTRUCTION(ADDIW, counter, counter, 0, -1));
    if (ONE_IN(4)) {
        ADD_TOWARDS(end, BEQ, 0, counter, 0, 0);
        ADD_TOWARDS(top, JAL, 0, 0, 0, 0);
    } else {
        ADD_TOWARDS(top, BNE, 0, counter, 0, 0);
    }
    place(self, end);
}

/* Some loops can also be entered in the middle. */
static void add_loop(generator *self, size_t bytes) {
    sy_label middle = new_label(self);
    LOAD_CONSTANT(self->counters[self->depth], 1 + BELOW(5));
    if (ONE_IN(4)) {
        add_branch(self, middle, false);
    }
    sy_label top = begin_loop_at(self);
    sy_choose_palette(self);
    sy_add_statements(self, bytes / 2);
    place(self, middle);
    sy_add_statements(self, BELOW(bytes / 2 + 1));
    sy_end_loop(self, top);
}

/* Steps a pointer across the edge of a chunk, or reads on into the next segment. */
static void add_walk(generator *self) {
    static const int strides[] = {1, 3, 8, 8, 100, 2040};
    bool is_last_edge = ONE_IN(4);
    uint64_t edge = is_last_edge ? self->data + WRITABLE_BYTES
                                 : (self->data / CHUNK_BYTES + 2 + BELOW(2)) * CHUNK_BYTES;
    int stride = strides[BELOW(SY_COUNT_OF(strides) - is_last_edge)] * (ONE_IN(2) ? 1 : -1);
    unsigned pointer = sy_free_register(self, 0);
    LOAD_CONSTANT(pointer, edge - (uint64_t)(3 * (int64_t)stride) + BELOW(8));
    sy_label top = sy_begin_loop(self, 6);
    for (size_t count = 1 + BELOW(3); count > 0; count--) {
        sy_add_access(self, !is_last_edge && ONE_IN(2), pointer, (int)BELOW(17) - 8);
    }
    ADD(ADDI, pointer, pointer, 0, stride);
    sy_end_loop(self, top);
}

/* ---- Jumps through registers ---- */

/* The address may be odd, or lie partly in the immediate, and may be hidden from the translator. */
static void add_indirect_jump(generator *self, unsigned link, unsigned pointer, sy_label target) {
    if (ONE_IN(4)) {
        ADD_TOWARDS(target, AUIPC, pointer, 0, 0, ONE_IN(8));
        ADD(JALR, link, pointer, 0, 0);
        return;
    }
    sy_riscv_instruction jump = SY_INSTRUCTION(JALR, link, pointer, 0, 0);
    jump.immediate = ONE_IN(4) ? (int32_t)BELOW(64) - 32 : 0;
    jump.length = jump.immediate == 0 && link <= SY_RISCV_RA && ONE_IN(2) ? 2 : 4;
    sy_add_address_of(self, pointer, target, ONE_IN(8) - jump.immediate);
    if (!ONE_IN(4)) {
        ADD(OR, pointer, pointer, pointer, 0);
    }
    sy_code_add(&self->code, jump);
}

static void add_switch(generator *self) {
    sy_label table = new_label(self);
    sy_label cases[CASE_COUNT];
    unsigned pointer = sy_free_register(self, 0);
    unsigned index = sy_free_register(self, pointer);
    ADD(ANDI, index, self->sum, 0, (CASE_COUNT - 1) * 4 + ONE_IN(4));
    sy_add_address_of(self, pointer, table, 0);
    ADD(ADD, pointer, pointer, index, 0);
    ADD(JALR, 0, pointer, 0, 0);
    place(self, table);
    for (size_t number = 0; number < CASE_COUNT; number++) {
        cases[number] = new_label(self);
        ADD_TOWARDS(cases[number], JAL, 0, 0, 0, 0);
    }
    for (size_t number = 0; number < CASE_COUNT; number++) {
        place(self, cases[number]);
        sy_add_arithmetic(self);
    }
}

/* A jump forwards, which may look like a call that never returns or a return from no call. */
static void add_stray_jump(generator *self) {
    sy_label target = new_label(self);
    const unsigned links[] = {SY_RISCV_ZERO, SY_RISCV_RA, sy_free_register(self, 0)};
    if (ONE_IN(2)) { /* Other paths branch to the same place, and fall into it. */
        sy_label before = new_label(self);
        add_branch(self, target, false);
        add_branch(self, before, false);
        add_indirect_jump(self, SY_RISCV_RA, sy_free_register(self, 0), target);
        place(self, before);
    } else if (ONE_IN(4)) {
        ADD_TOWARDS(target, JAL, AMONG(links), 0, 0, 0);
    } else {
        unsigned link = AMONG(links);
        add_indirect_jump(self, link, ONE_IN(2) ? SY_RISCV_RA : sy_free_register(self, 0), target);
    }
    sy_add_arithmetic(self);
    place(self, target);
}

/* ---- Functions ---- */

/* The last function returns to the second instruction after its call. */
static bool skips_on_return(size_t function) {
    return function == FUNCTION_COUNT - 1;
}

static void add_call(generator *self) {
    sy_label end = new_label(self);
    size_t function = BELOW(FUNCTION_COUNT);
    ADD_TOWARDS(end, BEQ, 0, self->calls_left, 0, 0);
    ADD(ADDI, self->calls_left, self->calls_left, 0, -1);
    if (ONE_IN(2)) {
        ADD_TOWARDS(self->functions[function], JAL, SY_RISCV_RA, 0, 0, 0);
    } else {
        add_indirect_jump(self, SY_RISCV_RA, sy_free_register(self, 0), self->functions[function]);
    }
    ADD(ADDI, self->sum, self->sum, 0, 1);
    place(self, end);
}

static void move_frame(generator *self, sy_riscv_opcode load_or_store) {
    for (size_t index = 0; index <= LOOP_DEPTH; index++) {
        unsigned saved = index == LOOP_DEPTH ? SY_RISCV_RA : self->counters[index];
        sy_riscv_instruction move =
            SY_INSTRUCTION(LD, saved, SY_RISCV_SP, saved, FRAME_SCRATCH_BYTES + 8 * index);
        move.opcode = (uint8_t)load_or_store;
        sy_code_add(&self->code, move);
    }
}

void sy_add_function(generator *self, size_t number) {
    place(self, self->functions[number]);
    ADD(ADDI, SY_RISCV_SP, SY_RISCV_SP, 0, -FRAME_BYTES);
    move_frame(self, SY_RISCV_SD);
    sy_choose_palette(self);
    self->depth = 1;
    sy_add_statements(self, BELOW(700));
    move_frame(self, SY_RISCV_LD);
    ADD(ADDI, SY_RISCV_SP, SY_RISCV_SP, 0, FRAME_BYTES);
    if (skips_on_return(number)) {
        ADD(ADDI, SY_RISCV_RA, SY_RISCV_RA, 0, 4);
    }
    if (number > 0 && ONE_IN(4)) {
        ADD_TOWARDS(self->functions[BELOW(number)], JAL, 0, 0, 0, 0);
    } else {
        sy_riscv_instruction back = SY_INSTRUCTION(JALR, 0, SY_RISCV_RA, 0, 0);
        back.length = ONE_IN(2) ? 2 : 4;
        sy_code_add(&self->code, back);
    }
}

/* ---- Any statement ---- */

static void add_statement(generator *self, size_t bytes) {
    static void (*const small[])(generator *) = {add_skip, add_skip, add_skip,       add_skip,
                                                 add_call, add_call, add_stray_jump, add_switch};
    bool may_loop = self->depth < LOOP_DEPTH;
    size_t kind = BELOW(40);
    if (kind < 4 && may_loop && bytes > 40) {
        add_loop(self, BELOW(bytes));
    } else if (kind == 4 && may_loop) {
        add_walk(self);
    } else if (kind == 5 && self->depth > 1) { /* It leaves one loop, or several. */
        add_branch(self, self->loop_ends[1 + BELOW(self->depth - 1)], false);
    } else if (kind == 6 && ONE_IN(2)) {
        add_overlap(self);
    } else if (kind >= 7 && kind < 10) {
        add_choice(self, SY_MIN(bytes, 400));
    } else if (kind >= 10 && kind < 19) {
        AMONG(small)(self);
    } else {
        sy_add_plain_statement(self);
    }
}

void sy_add_statements(generator *self, size_t bytes) {
    for (size_t end = self->code.length + bytes; self->code.length < end;) {
        add_statement(self, end - self->code.length);
    }
}
