/* The statements that run straight through. Their instructions are drawn from the tables in
 * instructions.h, so a new row is tested without being named here. */
#include <string.h>

#include "tests/support/riscv_generator/internal.h"
#include "vm/riscv/machine/arithmetic.h"

enum { SYSTEM_WRITE = 64 };

/* ---- Operands ---- */

static bool is_reserved(const generator *self, unsigned variable) {
    return variable < SY_RISCV_F0 && (self->reserved >> variable & 1);
}

void sy_choose_palette(generator *self) {
    static const unsigned shares[] = {0, 0, 1, 3, 6};
    self->palette_size = 3 + BELOW(ONE_IN(2) ? 6 : 29);
    self->float_share = AMONG(shares);
    for (size_t index = 0; index < self->palette_size; index++) {
        do {
            self->ints[index] = (uint8_t)(1 + BELOW(31));
        } while (is_reserved(self, self->ints[index]));
        self->floats[index] = (uint8_t)(SY_RISCV_F0 + BELOW(32));
    }
}

unsigned sy_free_register(generator *self, unsigned other) {
    unsigned chosen = self->ints[BELOW(self->palette_size)];
    while (chosen == other || is_reserved(self, chosen)) {
        chosen = 1 + (unsigned)BELOW(31);
    }
    return chosen;
}

unsigned sy_any_register(generator *self) {
    return ONE_IN(16) ? SY_RISCV_ZERO : ONE_IN(8) ? (unsigned)BELOW(32) : sy_free_register(self, 0);
}

static sy_ir_variable random_operand(generator *self, const char *operands, char letter) {
    if (strchr(operands, letter - 'a' + 'A') != NULL) {
        return self->floats[BELOW(self->palette_size)];
    }
    if (strchr(operands, letter) == NULL || (letter == 'd' && ONE_IN(24))) {
        return SY_RISCV_ZERO;
    }
    return (sy_ir_variable)(letter == 'd' ? sy_free_register(self, 0) : sy_any_register(self));
}

static int32_t random_immediate(generator *self, const sy_riscv_definition *definition) {
    static const int32_t edges[] = {0, 0, 1, -1, 2, 3, 31, 32, 48, 63, 127, 128, 255, 2047, -2048};
    int32_t number = ONE_IN(2) ? AMONG(edges) : (int32_t)BELOW(4096) - 2048;
    switch (definition->format) {
    case SY_RISCV_FORMAT_SHIFT:
        return number & 63;
    case SY_RISCV_FORMAT_SHIFT_32:
        return number & 31;
    case SY_RISCV_FORMAT_UPPER:
        return (int32_t)sy_awkward_value(self, POOL_OF_INTS);
    default:
        return number;
    }
}

sy_riscv_opcode sy_opcode_between(generator *self, sy_riscv_action first, sy_riscv_action last) {
    for (;;) {
        sy_riscv_opcode opcode = (sy_riscv_opcode)BELOW(SY_RISCV_ILLEGAL);
        sy_riscv_action action = sy_riscv_definitions[opcode].action;
        if (action >= first && action <= last) {
            return opcode;
        }
    }
}

sy_riscv_instruction sy_random_instruction(generator *self, sy_riscv_opcode opcode) {
    const sy_riscv_definition *definition = &sy_riscv_definitions[opcode];
    sy_riscv_instruction instruction = {.opcode = (uint8_t)opcode};
    instruction.rd = random_operand(self, definition->operands, 'd');
    instruction.rs1 = random_operand(self, definition->operands, 's');
    instruction.rs2 = random_operand(self, definition->operands, 't');
    instruction.rs3 = random_operand(self, definition->operands, 'r');
    instruction.small = (uint8_t)(ONE_IN(4) ? 0 : BELOW(32));
    instruction.immediate = random_immediate(self, definition);
    bool is_static = ONE_IN(definition->action == SY_RISCV_DO_TO_INT ? 2 : 8);
    instruction.rounding = is_static ? (uint8_t)BELOW(5) : SY_RISCV_ROUND_DYNAMIC;
    return instruction;
}

uint16_t sy_random_half(generator *self, size_t row) {
    const sy_compressed_form *form = &sy_compressed_forms[row];
    for (;;) {
        uint16_t half = (uint16_t)(form->bits | (BELOW(1 << 16) & ~(size_t)form->mask));
        if (sy_compressed_form_of(half) == row) {
            return half;
        }
    }
}

uint16_t sy_harmless_half(generator *self) {
    for (;;) {
        uint16_t half = sy_random_half(self, BELOW(sy_compressed_form_count));
        sy_riscv_instruction decoded = sy_decode_half(half);
        if (sy_riscv_definition_of(&decoded)->action < SY_RISCV_DO_LOAD &&
            !is_reserved(self, decoded.rd)) {
            return half;
        }
    }
}

/* ---- Getting and showing values ---- */

void sy_add_address_of(generator *self, unsigned rd, sy_label label, int offset) {
    ADD_TOWARDS(label, AUIPC, rd, 0, 0, offset);
    ADD(ADDI, rd, rd, 0, 0);
}

void sy_add_observation(generator *self, unsigned variable) {
    unsigned spare = sy_free_register(self, variable);
    if (sy_riscv_is_float((sy_ir_variable)variable)) {
        ADD(FMV_X_D, spare, variable, 0, 0);
        variable = spare;
    }
    ADD(ADD, self->sum, self->sum, variable, 0);
    ADD(SLLI, spare, self->sum, 0, 13);
    ADD(XOR, self->sum, self->sum, spare, 0);
    ADD(SRLI, spare, self->sum, 0, 7);
    ADD(XOR, self->sum, self->sum, spare, 0);
}

/* Overwrites the register afterwards, so that nothing ever reads its high half. */
static void observe_low_half(generator *self, unsigned variable) {
    bool is_float = sy_riscv_is_float((sy_ir_variable)variable);
    unsigned half = sy_free_register(self, variable);
    sy_code_add(&self->code, is_float ? SY_INSTRUCTION(FMV_X_W, half, variable, 0, 0)
                                      : SY_INSTRUCTION(ADDIW, half, variable, 0, 0));
    sy_code_add(&self->code, is_float ? SY_INSTRUCTION(FMV_D_X, variable, half, 0, 0)
                                      : SY_INSTRUCTION(ADDI, variable, half, 0, 1));
    sy_add_observation(self, half);
}

static void observe_sometimes(generator *self, unsigned variable) {
    if (ONE_IN(3)) {
        sy_add_observation(self, variable);
    } else if (ONE_IN(5) && !is_reserved(self, variable)) {
        observe_low_half(self, variable);
    }
}

/* Loads a word of the pool, and a different one each time that it runs. */
static void refill(generator *self, unsigned variable, unsigned pool) {
    if (variable == SY_RISCV_ZERO || is_reserved(self, variable)) {
        return;
    }
    bool is_float = sy_riscv_is_float((sy_ir_variable)variable);
    unsigned pointer = is_float ? sy_free_register(self, 0) : variable;
    unsigned index = sy_free_register(self, pointer);
    ADD(SRLI, index, self->sum, 0, BELOW(50));
    ADD(ANDI, index, index, 0, (POOL_WORDS - 1) * 8);
    sy_add_address_of(self, pointer, self->pools[pool], 0);
    ADD(ADD, pointer, pointer, index, 0);
    sy_code_add(&self->code, is_float ? SY_INSTRUCTION(FLD, variable, pointer, 0, 0)
                                      : SY_INSTRUCTION(LD, variable, pointer, 0, 0));
}

/* ---- Integers ---- */

void sy_add_arithmetic(generator *self) {
    static const sy_riscv_opcode commonest[] = {SY_RISCV_ADDI, SY_RISCV_ADDIW, SY_RISCV_ADD,
                                                SY_RISCV_ADDW, SY_RISCV_SUBW};
    if (ONE_IN(4)) {
        sy_code_add_half(&self->code, sy_harmless_half(self));
        return;
    }
    sy_riscv_opcode opcode =
        ONE_IN(4) ? AMONG(commonest)
                  : sy_opcode_between(self, SY_RISCV_DO_ARITHMETIC, SY_RISCV_DO_ADDRESS);
    sy_code_add(&self->code, sy_random_instruction(self, opcode));
}

static void add_run_of_arithmetic(generator *self) {
    for (size_t count = 1 + BELOW(6); count > 0; count--) {
        sy_add_arithmetic(self);
    }
    observe_sometimes(self, sy_free_register(self, 0));
}

static void add_awkward_arithmetic(generator *self) {
    sy_riscv_instruction instruction = sy_random_instruction(
        self, sy_opcode_between(self, SY_RISCV_DO_ARITHMETIC, SY_RISCV_DO_COMPARE));
    refill(self, instruction.rs1, POOL_OF_INTS);
    refill(self, instruction.rs2, POOL_OF_INTS);
    sy_code_add(&self->code, instruction);
    observe_sometimes(self, instruction.rd);
}

/* Instructions that each use the one before, as those that a translator merges do, and that often
 * just miss being such a pair. */
static void add_chain(generator *self) {
    static const sy_riscv_opcode firsts[] = {SY_RISCV_SLLI, SY_RISCV_SLLI,  SY_RISCV_SLLI,
                                             SY_RISCV_LUI,  SY_RISCV_SLLIW, SY_RISCV_AUIPC,
                                             SY_RISCV_ADDI, SY_RISCV_SLTU,  SY_RISCV_ADDIW};
    static const sy_riscv_opcode seconds[] = {SY_RISCV_SRLI, SY_RISCV_SRLI,  SY_RISCV_SRAI,
                                              SY_RISCV_ADD,  SY_RISCV_ADD,   SY_RISCV_ADDW,
                                              SY_RISCV_ADDI, SY_RISCV_SRAIW, SY_RISCV_SRLIW};
    static const int32_t distances[] = {1, 2, 3, 4, 16, 24, 32, 32, 32, 48, 48, 56};
    int32_t distance = AMONG(distances);
    unsigned last = SY_RISCV_ZERO;
    for (size_t index = 0, count = 2 + BELOW(2); index < count; index++) {
        sy_riscv_opcode any = sy_opcode_between(self, SY_RISCV_DO_ARITHMETIC, SY_RISCV_DO_COMPARE);
        sy_riscv_instruction instruction =
            sy_random_instruction(self, index == 0  ? AMONG(firsts)
                                        : ONE_IN(4) ? any
                                                    : AMONG(seconds));
        sy_riscv_format format = sy_riscv_definition_of(&instruction)->format;
        if (format == SY_RISCV_FORMAT_SHIFT || format == SY_RISCV_FORMAT_SHIFT_32) {
            instruction.immediate = (distance - (ONE_IN(4) ? (int32_t)BELOW(4) : 0)) &
                                    (format == SY_RISCV_FORMAT_SHIFT ? 63 : 31);
        }
        if (index > 0) {
            bool is_second = format == SY_RISCV_FORMAT_REGISTERS && ONE_IN(2);
            *(is_second ? &instruction.rs2 : &instruction.rs1) = (sy_ir_variable)last;
            instruction.rd = ONE_IN(4) ? instruction.rd : (sy_ir_variable)last;
        }
        sy_code_add(&self->code, instruction);
        last = instruction.rd;
    }
    observe_sometimes(self, last);
}

/* A divisor that is a constant, or that looks like one but is changed on some turns. */
static void add_division(generator *self) {
    static const int64_t divisors[] = {1,  2,    3,         7,          10,        -1,       -7,
                                       64, 1000, 998244353, 1000000007, INT32_MAX, INT32_MIN};
    sy_riscv_instruction instruction;
    do {
        instruction = sy_random_instruction(
            self, sy_opcode_between(self, SY_RISCV_DO_ARITHMETIC, SY_RISCV_DO_ARITHMETIC));
    } while (sy_riscv_definition_of(&instruction)->detail < SY_IR_DIVIDE);
    unsigned divisor = instruction.rs2 = (sy_ir_variable)sy_free_register(self, instruction.rs1);
    refill(self, instruction.rs1, POOL_OF_INTS);
    uint64_t random = ONE_IN(2) ? BELOW((size_t)2 << BELOW(32)) : sy_awkward_value(self, 0);
    LOAD_CONSTANT(divisor, ONE_IN(2) ? (uint64_t)AMONG(divisors) : random);
    if (ONE_IN(3)) {
        ADD(BLT, 0, self->sum, 0, 8);
        ADD(ADDI, divisor, divisor, 0, BELOW(5) - 2);
    }
    sy_code_add(&self->code, instruction);
    sy_add_observation(self, instruction.rd);
}

/* ---- Memory ---- */

void sy_add_access(generator *self, bool stores, unsigned pointer, int offset) {
    sy_riscv_action action = stores ? SY_RISCV_DO_STORE : SY_RISCV_DO_LOAD;
    sy_riscv_instruction access =
        sy_random_instruction(self, sy_opcode_between(self, action, action));
    access.rd = access.rd == pointer ? SY_RISCV_ZERO : access.rd;
    access.rs1 = (sy_ir_variable)pointer;
    access.immediate = offset;
    sy_code_add(&self->code, access);
}

/* Most accesses fall on a few words, so that loads meet earlier stores. */
static void add_scratch_access(generator *self) {
    unsigned pointer = ONE_IN(3) ? SY_RISCV_SP : self->base;
    if (ONE_IN(3)) {
        pointer = sy_free_register(self, 0);
        ADD(ANDI, pointer, sy_any_register(self), 0, 127);
        ADD(SLLI, pointer, pointer, 0, BELOW(4));
        ADD(ADD, pointer, pointer, self->base, 0);
    }
    for (size_t count = 1 + BELOW(3); count > 0; count--) {
        size_t offset = ONE_IN(2) ? 8 * BELOW(4) : BELOW(FRAME_SCRATCH_BYTES - 8);
        sy_add_access(self, ONE_IN(2), pointer, (int)offset);
    }
}

/* The compressed forms that use memory or move the stack pointer. */
static void add_compressed_access(generator *self) {
    uint16_t half = sy_random_half(self, BELOW(sy_compressed_form_count));
    sy_riscv_instruction decoded = sy_decode_half(half);
    sy_riscv_action action = sy_riscv_definition_of(&decoded)->action;
    if (decoded.opcode == SY_RISCV_ADDI && decoded.rd == SY_RISCV_SP &&
        decoded.rs1 == SY_RISCV_SP) {
        sy_code_add_half(&self->code, half);
        ADD(ADDI, SY_RISCV_SP, SY_RISCV_SP, 0, -decoded.immediate);
        return;
    }
    if ((action != SY_RISCV_DO_LOAD && action != SY_RISCV_DO_STORE) ||
        is_reserved(self, decoded.rd) ||
        (decoded.rs1 != SY_RISCV_SP && is_reserved(self, decoded.rs1))) {
        add_compressed_access(self);
        return;
    }
    if (decoded.rs1 != SY_RISCV_SP) {
        ADD(ADDI, decoded.rs1, self->base, 0, BELOW(64));
    }
    sy_code_add_half(&self->code, half);
    observe_sometimes(self, decoded.rd);
}

static void add_atomic(generator *self) {
    sy_riscv_instruction atomic = sy_random_instruction(
        self, sy_opcode_between(self, SY_RISCV_DO_LOAD_RESERVED, SY_RISCV_DO_ATOMIC_IF));
    const sy_riscv_definition *definition = sy_riscv_definition_of(&atomic);
    unsigned pointer = sy_free_register(self, ONE_IN(8) ? 0 : atomic.rd);
    atomic.rs1 = (sy_ir_variable)pointer;
    ADD(ADDI, pointer, self->base, 0, BELOW(8) * sy_size_of(definition->type));
    sy_code_add(&self->code, atomic);
    if (definition->action == SY_RISCV_DO_LOAD_RESERVED) {
        /* The store that ends the reservation, and that sometimes misses it. */
        atomic = sy_random_instruction(self, definition->type == SY_IR_I32 ? SY_RISCV_SC_W
                                                                           : SY_RISCV_SC_D);
        atomic.rs1 = (sy_ir_variable)pointer;
        ADD(ADDI, pointer, self->base, 0, BELOW(2) * 8);
        sy_code_add(&self->code, atomic);
    }
    observe_sometimes(self, atomic.rd);
}

/* ---- Floats ---- */

static void add_float_arithmetic(generator *self) {
    sy_riscv_instruction instruction = sy_random_instruction(
        self, sy_opcode_between(self, SY_RISCV_DO_FLOAT, SY_RISCV_DO_CLASSIFY));
    const sy_riscv_definition *definition = sy_riscv_definition_of(&instruction);
    bool resizes =
        definition->action == SY_RISCV_DO_FLOAT && definition->detail == SY_IR_FLOAT_RESIZE;
    unsigned pool = (definition->type == SY_IR_F32) != resizes ? POOL_OF_SINGLES : POOL_OF_DOUBLES;
    if (ONE_IN(4) && instruction.rs2 != SY_RISCV_ZERO) {
        instruction.rs2 = instruction.rs1;
    }
    const sy_ir_variable operands[] = {instruction.rs1, instruction.rs2, instruction.rs3};
    for (size_t index = 0; index < SY_COUNT_OF(operands); index++) {
        if (!ONE_IN(3)) {
            refill(self, operands[index], sy_riscv_is_float(operands[index]) ? pool : POOL_OF_INTS);
        }
    }
    if (ONE_IN(4) && instruction.rs2 != SY_RISCV_ZERO) { /* The operands are opposites. */
        sy_riscv_instruction negation =
            SY_INSTRUCTION(FSGNJN_D, instruction.rs2, instruction.rs1, instruction.rs1, 0);
        negation.opcode = pool == POOL_OF_SINGLES ? SY_RISCV_FSGNJN_S : SY_RISCV_FSGNJN_D;
        sy_code_add(&self->code, negation);
    }
    sy_code_add(&self->code, instruction);
    if (ONE_IN(2)) {
        sy_add_observation(self, instruction.rd);
    } else if (ONE_IN(2) && sy_riscv_is_float(instruction.rd)) {
        observe_low_half(self, instruction.rd);
    }
    if (ONE_IN(2)) {
        unsigned flags = sy_free_register(self, 0);
        ADD(CSRRW, flags, 0, 0, SY_RISCV_CSR_FLAGS);
        sy_add_observation(self, flags);
    }
}

/* Results that feed one another unobserved, so that NaNs pass through. */
static void add_float_chain(generator *self) {
    sy_ir_type type = ONE_IN(2) ? SY_IR_F32 : SY_IR_F64;
    unsigned last = self->floats[0];
    refill(self, last, type == SY_IR_F32 ? POOL_OF_SINGLES : POOL_OF_DOUBLES);
    for (size_t count = 2 + BELOW(5); count > 0;) {
        sy_riscv_instruction instruction = sy_random_instruction(
            self, sy_opcode_between(self, SY_RISCV_DO_FLOAT, SY_RISCV_DO_BITS_TO_INT));
        if (sy_riscv_is_float(instruction.rs1) &&
            (sy_riscv_definition_of(&instruction)->type == type || ONE_IN(8))) {
            instruction.rs1 = (sy_ir_variable)last;
            instruction.rs2 = ONE_IN(2) ? instruction.rs1 : instruction.rs2;
            instruction.rd =
                sy_riscv_is_float(instruction.rd) && ONE_IN(2) ? instruction.rs1 : instruction.rd;
            sy_code_add(&self->code, instruction);
            last = sy_riscv_is_float(instruction.rd) ? instruction.rd : last;
            count--;
        }
    }
}

/* What a compiler makes of a comparison that must raise no flag, and sequences that are nearly it.
 */
static void add_quiet_comparison(generator *self) {
    sy_riscv_instruction comparison = sy_random_instruction(
        self, sy_opcode_between(self, SY_RISCV_DO_FLOAT_COMPARE, SY_RISCV_DO_FLOAT_COMPARE));
    bool is_single = sy_riscv_definition_of(&comparison)->type == SY_IR_F32;
    unsigned saved = sy_free_register(self, 0);
    refill(self, comparison.rs1, is_single ? POOL_OF_SINGLES : POOL_OF_DOUBLES);
    ADD(CSRRS, saved, ONE_IN(8) ? self->sum : 0, 0, SY_RISCV_CSR_FLAGS);
    sy_code_add(&self->code, comparison);
    ADD(CSRRW, ONE_IN(8) ? saved : 0, ONE_IN(8) ? self->sum : saved, 0, SY_RISCV_CSR_FLAGS);
    observe_sometimes(self, saved);
    sy_add_observation(self, comparison.rd);
}

/* A write may leave a rounding mode that is not valid, so a valid one follows it. */
static void add_csr(generator *self) {
    sy_riscv_instruction access =
        sy_random_instruction(self, sy_opcode_between(self, SY_RISCV_DO_CSR, SY_RISCV_DO_CSR));
    access.immediate = SY_RISCV_CSR_FLAGS + (int32_t)BELOW(3);
    sy_code_add(&self->code, access);
    observe_sometimes(self, access.rd);
    if (access.immediate != SY_RISCV_CSR_FLAGS) {
        sy_riscv_instruction reset =
            SY_INSTRUCTION(CSRRWI, sy_free_register(self, 0), 0, 0, SY_RISCV_CSR_ROUNDING);
        reset.small = (uint8_t)(ONE_IN(16) ? SY_RISCV_ROUND_NEAREST_AWAY : BELOW(4));
        sy_code_add(&self->code, reset);
        sy_add_observation(self, reset.rd);
    }
}

/* ---- The rest ---- */

static void add_print(generator *self) {
    ADD(SD, 0, self->base, self->sum, -8);
    LOAD_CONSTANT(SY_RISCV_A0, 1);
    ADD(ADDI, SY_RISCV_A0 + 1, self->base, 0, -8);
    LOAD_CONSTANT(SY_RISCV_A0 + 2, 8);
    LOAD_CONSTANT(SY_RISCV_A7, SYSTEM_WRITE);
    ADD(ECALL, 0, 0, 0, 0);
}

static void add_rarity(generator *self) {
    if (ONE_IN(3)) {
        add_print(self);
    } else {
        sy_riscv_opcode fence = sy_opcode_between(self, SY_RISCV_DO_FENCE, SY_RISCV_DO_FENCE);
        sy_code_add(&self->code, sy_random_instruction(self, fence));
    }
}

void sy_add_plain_statement(generator *self) {
    static void (*const with_floats[])(generator *) = {
        add_float_arithmetic, add_float_arithmetic, add_float_arithmetic, add_float_arithmetic,
        add_float_arithmetic, add_float_chain,      add_float_chain,      add_csr,
        add_quiet_comparison};
    static void (*const without[])(generator *) = {add_run_of_arithmetic,
                                                   add_run_of_arithmetic,
                                                   add_run_of_arithmetic,
                                                   add_awkward_arithmetic,
                                                   add_chain,
                                                   add_chain,
                                                   add_scratch_access,
                                                   add_scratch_access,
                                                   add_compressed_access,
                                                   add_division,
                                                   add_atomic};
    if (ONE_IN(60)) {
        add_rarity(self);
    } else {
        (BELOW(8) < self->float_share ? AMONG(with_floats) : AMONG(without))(self);
    }
}
