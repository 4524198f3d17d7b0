/* Turns bytes into instructions, by the tables in instructions.h. */
#include "vm/riscv/isa/instructions.h"

#define FORMAT_MASK(name, mask, operands) MASK_##name = (int32_t)(mask),
enum { SY_RISCV_FORMATS(FORMAT_MASK) };

#define FORMAT_OPERANDS(name, mask, operands) static const char operands_##name[] = operands;
SY_RISCV_FORMATS(FORMAT_OPERANDS)

#define DEFINITION(name, mnemonic, format, bits, action, detail, type) \
    {mnemonic,                                                         \
     operands_##format,                                                \
     (uint32_t)MASK_##format,                                          \
     bits,                                                             \
     SY_RISCV_FORMAT_##format,                                         \
     SY_RISCV_DO_##action,                                             \
     detail,                                                           \
     SY_IR_##type},

const sy_riscv_definition sy_riscv_definitions[SY_RISCV_OPCODE_COUNT] = {
    SY_RISCV_INSTRUCTIONS(DEFINITION)
    /* With no bits to compare, the last row fits anything. */
    {.mnemonic = "illegal",
     .operands = "",
     .format = SY_RISCV_FORMAT_BARE,
     .action = SY_RISCV_DO_ILLEGAL},
};

/* Takes bits `high` down to `low` of the word, and moves the lowest of them to bit `to`. */
SY_INLINE uint32_t field(uint32_t word, unsigned high, unsigned low, unsigned to) {
    return (word >> low & ((2U << (high - low)) - 1)) << to;
}

/* Takes one bit of the word as the sign of a number, whose own sign bit is `to`. */
SY_INLINE uint32_t sign(uint32_t word, unsigned bit, unsigned to) {
    return 0 - field(word, bit, bit, to);
}

/* ---- Full-size instructions ---- */

SY_INLINE uint32_t immediate_of(uint32_t word, char operand) {
    switch (operand) {
    case 'i':
        return sign(word, 31, 11) | field(word, 30, 20, 0);
    case 'o':
        return sign(word, 31, 11) | field(word, 30, 25, 5) | field(word, 11, 7, 0);
    case 'b':
        return sign(word, 31, 12) | field(word, 7, 7, 11) | field(word, 30, 25, 5) |
               field(word, 11, 8, 1);
    case 'j':
        return sign(word, 31, 20) | field(word, 19, 12, 12) | field(word, 20, 20, 11) |
               field(word, 30, 21, 1);
    case 'u':
        return field(word, 31, 12, 12);
    case 'h':
        return field(word, 25, 20, 0);
    case 'c':
        return field(word, 31, 20, 0);
    default:
        return 0;
    }
}

SY_INLINE void decode_operand(uint32_t word, char operand, sy_riscv_instruction *decoded) {
    unsigned first = operand >= 'a' ? 0 : SY_RISCV_F0;
    switch (operand) {
    case 'd':
    case 'D':
        decoded->rd = (sy_ir_variable)(first + field(word, 11, 7, 0));
        break;
    case 's':
    case 'S':
        decoded->rs1 = (sy_ir_variable)(first + field(word, 19, 15, 0));
        break;
    case 't':
    case 'T':
        decoded->rs2 = (sy_ir_variable)(first + field(word, 24, 20, 0));
        break;
    case 'R':
        decoded->rs3 = (sy_ir_variable)(first + field(word, 31, 27, 0));
        break;
    case 'z':
        decoded->small = (uint8_t)field(word, 19, 15, 0);
        break;
    case 'm':
        decoded->rounding = (uint8_t)field(word, 14, 12, 0);
        break;
    default:
        decoded->immediate |= (int32_t)immediate_of(word, operand);
    }
}

/* Each format's operands are a constant here, so the loop folds into straight code. */
SY_INLINE void decode_operands(uint32_t word, const char *operands, size_t length,
                               sy_riscv_instruction *decoded) {
#pragma GCC unroll 16
    for (size_t index = 0; index < length; index++) {
        decode_operand(word, operands[index], decoded);
    }
}

#define DECODE_OPERANDS(name, mask, operands)                            \
    case SY_RISCV_FORMAT_##name:                                         \
        decode_operands(word, operands, sizeof(operands) - 1, &decoded); \
        break;

SY_INLINE sy_riscv_instruction decode_full(uint32_t word) {
    const sy_riscv_definition *row = sy_riscv_definitions;
    while ((word & row->mask) != row->bits) {
        row++;
    }
    sy_riscv_instruction decoded = {.opcode = (uint8_t)(row - sy_riscv_definitions), .length = 4};
    switch (row->format) { SY_RISCV_FORMATS(DECODE_OPERANDS) /* NOLINT(bugprone-branch-clone) */ }
    if (decoded.rounding > SY_RISCV_ROUND_NEAREST_AWAY &&
        decoded.rounding != SY_RISCV_ROUND_DYNAMIC) {
        return (sy_riscv_instruction){.opcode = SY_RISCV_ILLEGAL, .length = 4};
    }
    return decoded;
}

/* ---- Compressed instructions ---- */

#define REGISTER_ZERO(half) SY_RISCV_ZERO
#define REGISTER_RA(half) SY_RISCV_RA
#define REGISTER_SP(half) SY_RISCV_SP
#define REGISTER_HIGH(half) field(half, 11, 7, 0)
#define REGISTER_LOW(half) field(half, 6, 2, 0)
#define REGISTER_SHORT_HIGH(half) (SY_RISCV_S0 + field(half, 9, 7, 0))
#define REGISTER_SHORT_LOW(half) (SY_RISCV_S0 + field(half, 4, 2, 0))

#define IMMEDIATE_NONE(half) 0
#define IMMEDIATE_SMALL(half) (sign(half, 12, 5) | field(half, 6, 2, 0))
#define IMMEDIATE_SHIFT(half) (field(half, 12, 12, 5) | field(half, 6, 2, 0))
#define IMMEDIATE_UPPER(half) (IMMEDIATE_SMALL(half) << 12)
#define IMMEDIATE_OFFSET_4(half) \
    (field(half, 12, 10, 3) | field(half, 6, 6, 2) | field(half, 5, 5, 6))
#define IMMEDIATE_OFFSET_8(half) (field(half, 12, 10, 3) | field(half, 6, 5, 6))
#define IMMEDIATE_LOAD_STACK_4(half) \
    (field(half, 12, 12, 5) | field(half, 6, 4, 2) | field(half, 3, 2, 6))
#define IMMEDIATE_LOAD_STACK_8(half) \
    (field(half, 12, 12, 5) | field(half, 6, 5, 3) | field(half, 4, 2, 6))
#define IMMEDIATE_STORE_STACK_4(half) (field(half, 12, 9, 2) | field(half, 8, 7, 6))
#define IMMEDIATE_STORE_STACK_8(half) (field(half, 12, 10, 3) | field(half, 9, 7, 6))
#define IMMEDIATE_STACK_4(half) \
    (field(half, 12, 11, 4) | field(half, 10, 7, 6) | field(half, 6, 6, 2) | field(half, 5, 5, 3))
#define IMMEDIATE_STACK_16(half)                                                              \
    (sign(half, 12, 9) | field(half, 6, 6, 4) | field(half, 5, 5, 6) | field(half, 4, 3, 7) | \
     field(half, 2, 2, 5))
#define IMMEDIATE_BRANCH(half)                                                                  \
    (sign(half, 12, 8) | field(half, 11, 10, 3) | field(half, 6, 5, 6) | field(half, 4, 3, 1) | \
     field(half, 2, 2, 5))
#define IMMEDIATE_JUMP(half)                                                                       \
    (sign(half, 12, 11) | field(half, 11, 11, 4) | field(half, 10, 9, 8) | field(half, 8, 8, 10) | \
     field(half, 7, 7, 6) | field(half, 6, 6, 7) | field(half, 5, 3, 1) | field(half, 2, 2, 5))

SY_INLINE sy_riscv_instruction expanded(sy_riscv_opcode opcode, uint32_t rd, uint32_t rs1,
                                        uint32_t rs2, uint32_t immediate) {
    return (sy_riscv_instruction){
        .opcode = (uint8_t)opcode,
        .length = 2,
        .rd = (sy_ir_variable)(rd + (opcode == SY_RISCV_FLD ? SY_RISCV_F0 : 0)),
        .rs1 = (sy_ir_variable)rs1,
        .rs2 = (sy_ir_variable)(rs2 + (opcode == SY_RISCV_FSD ? SY_RISCV_F0 : 0)),
        .immediate = (int32_t)immediate,
    };
}

#define EXPAND_IF_IT_FITS(mask, bits, name, rd, rs1, rs2, immediate)                \
    if ((half & (mask)) == (bits)) {                                                \
        return expanded(SY_RISCV_##name, REGISTER_##rd(half), REGISTER_##rs1(half), \
                        REGISTER_##rs2(half), IMMEDIATE_##immediate(half));         \
    }

SY_INLINE sy_riscv_instruction decode_compressed(uint32_t half) {
    SY_RISCV_COMPRESSED(EXPAND_IF_IT_FITS)
    return expanded(SY_RISCV_ILLEGAL, 0, 0, 0, 0);
}

static uint32_t half_at(sy_text bytes, size_t offset) {
    return (uint8_t)bytes.bytes[offset] | (uint32_t)(uint8_t)bytes.bytes[offset + 1] << 8;
}

sy_riscv_instruction sy_riscv_decode(sy_text bytes) {
    uint32_t half = bytes.length >= 2 ? half_at(bytes, 0) : 0;
    sy_riscv_instruction decoded = (half & 3) == 3 && bytes.length >= 4
                                       ? decode_full(half | half_at(bytes, 2) << 16)
                                       : decode_compressed(half);
    if (decoded.rd == SY_RISCV_ZERO) {
        decoded.rd = SY_RISCV_DISCARD;
    }
    return decoded;
}
