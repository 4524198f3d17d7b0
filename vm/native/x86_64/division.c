/* Division and remainder. A divisor that is expected is tested for, and multiplied by instead, with
 * the reciprocals of Granlund and Montgomery's "Division by Invariant Integers using
 * Multiplication". */
#include "vm/native/x86_64/emitter.h"

static bool is_signed(const sy_ir_instruction *instruction) {
    return instruction->operation == SY_IR_DIVIDE || instruction->operation == SY_IR_REMAINDER;
}

static bool wants_remainder(const sy_ir_instruction *instruction) {
    return instruction->operation == SY_IR_REMAINDER ||
           instruction->operation == SY_IR_REMAINDER_UNSIGNED;
}

static void shift(sy_machine_code *code, sy_x86_opcode opcode, unsigned reg, int distance) {
    sy_x86_emit_full(code, opcode | SY_X86_WIDE, 0, 0, sy_x86_register(reg), distance);
}

static void combine(sy_machine_code *code, sy_x86_opcode opcode, unsigned reg, unsigned other) {
    sy_x86_emit(code, opcode | SY_X86_WIDE, reg, sy_x86_register(other));
}

/* Each of these four leaves the quotient in RDX. The divisor is above 2^(bits - 1), and at most
 * 2^bits. */

static void signed_quotient_64(sy_machine_code *code, sy_x86_operand dividend, uint64_t divisor,
                               int bits) {
    sy_x86_load_constant(code, RAX, (int64_t)(((sy_uint128)1 << (63 + bits)) / divisor + 1));
    sy_x86_emit(code, SY_X86_IMUL_INTO_RDX | SY_X86_WIDE, 0, dividend);
    sy_x86_emit(code, SY_X86_LOAD | SY_X86_WIDE, RAX, dividend);
    combine(code, SY_X86_ADD, RDX, RAX);
    shift(code, SY_X86_SAR, RDX, bits - 1);
    shift(code, SY_X86_SAR, RAX, 63);
    combine(code, SY_X86_SUB, RDX, RAX);
}

static void unsigned_quotient_64(sy_machine_code *code, sy_x86_operand dividend, uint64_t divisor,
                                 int bits) {
    sy_x86_load_constant(code, RAX, (int64_t)(((sy_uint128)1 << (64 + bits)) / divisor + 1));
    sy_x86_emit(code, SY_X86_MUL_INTO_RDX | SY_X86_WIDE, 0, dividend);
    sy_x86_emit(code, SY_X86_LOAD | SY_X86_WIDE, RAX, dividend);
    combine(code, SY_X86_SUB, RAX, RDX);
    shift(code, SY_X86_SHR, RAX, 1);
    combine(code, SY_X86_ADD, RDX, RAX);
    shift(code, SY_X86_SHR, RDX, bits - 1);
}

static void signed_quotient_32(sy_machine_code *code, sy_x86_operand dividend, uint64_t divisor,
                               int bits) {
    sy_x86_emit(code, SY_X86_LOAD_I32, RAX, dividend);
    sy_x86_load_constant(code, RDX, (int64_t)(((uint64_t)1 << (31 + bits)) / divisor + 1));
    combine(code, SY_X86_IMUL, RDX, RAX);
    shift(code, SY_X86_SAR, RDX, 31 + bits);
    shift(code, SY_X86_SAR, RAX, 63);
    combine(code, SY_X86_SUB, RDX, RAX);
}

static void unsigned_quotient_32(sy_machine_code *code, sy_x86_operand dividend, uint64_t divisor) {
    sy_x86_emit(code, SY_X86_LOAD, RDX, dividend);
    sy_x86_load_constant(code, RAX, (int64_t)(UINT64_MAX / divisor + 1));
    combine(code, SY_X86_MUL_INTO_RDX, 0, RDX);
}

/* Leaves the result where divide_by_variable does. */
static void divide_by_constant(sy_x86_emitter *emitter, const sy_ir_instruction *instruction) {
    sy_machine_code *code = emitter->code;
    sy_x86_operand dividend = sy_x86_locate(emitter, instruction->left);
    sy_x86_opcode width = sy_x86_width(instruction);
    uint64_t divisor = (uint64_t)instruction->constant;
    int bits = 64 - __builtin_clzll(divisor - 1);
    if (is_signed(instruction)) {
        (width ? signed_quotient_64 : signed_quotient_32)(code, dividend, divisor, bits);
    } else if (width) {
        unsigned_quotient_64(code, dividend, divisor, bits);
    } else {
        unsigned_quotient_32(code, dividend, divisor);
    }
    if (wants_remainder(instruction)) {
        sy_x86_emit_full(code, SY_X86_IMUL_CONSTANT | width, RDX, 0, sy_x86_register(RDX),
                         -(int32_t)divisor);
        sy_x86_emit(code, SY_X86_ADD | width, RDX, dividend);
    } else {
        combine(code, SY_X86_LOAD, RAX, RDX);
    }
}

/* Leaves the quotient in RAX and the remainder in RDX. */
static void divide_by_variable(sy_x86_emitter *emitter, const sy_ir_instruction *instruction) {
    sy_machine_code *code = emitter->code;
    sy_x86_opcode width = sy_x86_width(instruction);
    unsigned divisor = sy_x86_int_in_register(emitter, instruction->right, RDX);
    sy_x86_emit(code, SY_X86_LEA | width, RAX, sy_x86_memory(divisor, 1));
    sy_x86_emit_with_constant(code, SY_X86_CMP | width, sy_x86_register(RAX), 1);
    sy_x86_exit_if(emitter, instruction, SY_X86_IF_NOT_ABOVE);
    sy_x86_load_int(emitter, RAX, instruction->left, 0);
    if (is_signed(instruction)) {
        sy_x86_emit_short(code, SY_X86_SPREAD_SIGN | width, 0);
    } else {
        sy_x86_emit(code, SY_X86_XOR, RDX, sy_x86_register(RDX));
    }
    sy_x86_emit(code, (is_signed(instruction) ? SY_X86_IDIV : SY_X86_DIV) | width, 0,
                sy_x86_locate(emitter, instruction->right));
}

void sy_x86_emit_division(sy_x86_emitter *emitter, const sy_ir_instruction *instruction) {
    sy_machine_code *code = emitter->code;
    if (instruction->constant > 1 && sy_x86_fits_32(instruction->constant)) {
        sy_x86_emit_with_constant(code, SY_X86_CMP | sy_x86_width(instruction),
                                  sy_x86_locate(emitter, instruction->right),
                                  (int32_t)instruction->constant);
        uint32_t as_expected = sy_x86_jump(code, SY_X86_IF_EQUAL);
        divide_by_variable(emitter, instruction);
        uint32_t done = sy_x86_jump(code, SY_X86_ALWAYS);
        sy_x86_patch(code, as_expected, sy_x86_place(code));
        divide_by_constant(emitter, instruction);
        sy_x86_patch(code, done, sy_x86_place(code));
    } else {
        divide_by_variable(emitter, instruction);
    }
    sy_x86_finish_int(emitter, instruction, wants_remainder(instruction) ? RDX : RAX);
}
