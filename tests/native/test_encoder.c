/* What the x86-64 encoder writes, as Zydis reads it back. */
#include <Zydis/Zydis.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/expect.h"
#include "vm/native/x86_64/encoder.h"

enum { ORIGIN = 0x12340, NONE = -1 };

typedef struct {
    const char *name;
    const char *mnemonic;
    sy_x86_opcode opcode;
} row;

#define ROW(name, mnemonic, encoding) {#name, mnemonic, SY_X86_##name},
static const row rows[] = {SY_X86_OPCODES(ROW)};

static sy_machine_code code = {.origin = ORIGIN};
static ZydisDecodedInstruction decoded;
static ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
static const char *subject = "";

#define EXPECT(actual, expected)                                                        \
    do {                                                                                \
        if ((int64_t)(actual) != (int64_t)(expected)) {                                 \
            fail_msg("%s: %s is %lld, not %lld", subject, #actual, (long long)(actual), \
                     (long long)(expected));                                            \
        }                                                                               \
    } while (0)

static void decode_at(size_t offset) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    EXPECT(ZydisDecoderDecodeFull(&decoder, code.bytes + offset, code.length - offset, &decoded,
                                  operands),
           ZYAN_STATUS_SUCCESS);
}

/* Takes what has been emitted, which must be one instruction with that mnemonic. */
static void take(const char *mnemonic) {
    decode_at(0);
    EXPECT(decoded.length, code.length);
    assert_string_equal(ZydisMnemonicGetString(decoded.mnemonic), mnemonic);
    code.length = 0;
}

/* A register's number, whatever its size. AH is part of RAX, and so is 0. */
static int number_of(ZydisRegister reg) {
    return reg == ZYDIS_REGISTER_NONE ? NONE
                                      : ZydisRegisterGetId(ZydisRegisterGetLargestEnclosing(
                                            ZYDIS_MACHINE_MODE_LONG_64, reg));
}

static uint64_t address_in(const ZydisDecodedOperand *operand) {
    ZyanU64 address = 0;
    EXPECT(ZydisCalcAbsoluteAddress(&decoded, operand, ORIGIN, &address), ZYAN_STATUS_SUCCESS);
    return address;
}

static void expect_operand(const ZydisDecodedOperand *actual, sy_x86_operand expected) {
    EXPECT(actual->type,
           expected.is_memory ? ZYDIS_OPERAND_TYPE_MEMORY : ZYDIS_OPERAND_TYPE_REGISTER);
    if (!expected.is_memory) {
        EXPECT(number_of(actual->reg.value), expected.base);
    } else if (expected.base == SY_X86_CODE) {
        EXPECT(address_in(actual), expected.displacement);
    } else {
        bool is_indexed = expected.index != SY_X86_NO_INDEX;
        EXPECT(number_of(actual->mem.base), expected.base);
        EXPECT(number_of(actual->mem.index), is_indexed ? expected.index : NONE);
        EXPECT(is_indexed ? actual->mem.scale : 1, 1 << expected.scale);
        EXPECT(actual->mem.disp.value, expected.displacement);
    }
}

/* ---- The table ---- */

static const ZydisDecodedOperand *operand_encoded_by(ZydisOperandEncoding encoding) {
    for (size_t index = 0; index < decoded.operand_count_visible; index++) {
        if (operands[index].encoding == encoding) {
            return &operands[index];
        }
    }
    return NULL;
}

typedef struct {
    sy_x86_opcode opcode;
    const char *mnemonic;
    bool takes_extra;
} variant;

static void try_operands(const variant *tried, unsigned reg, unsigned extra,
                         sy_x86_operand operand) {
    static const int32_t immediates[] = {0, 0x1B, 0x7B2C, 0x7B2C3D4E};
    unsigned size = tried->opcode / SY_X86_IMMEDIATE_8;
    sy_x86_emit_full(&code, tried->opcode, reg, tried->takes_extra ? extra : 0, operand,
                     immediates[size]);
    take(tried->mnemonic);
    expect_operand(operand_encoded_by(ZYDIS_OPERAND_ENCODING_MODRM_RM), operand);
    if (!(tried->opcode & SY_X86_HAS_DIGIT)) {
        expect_operand(operand_encoded_by(ZYDIS_OPERAND_ENCODING_MODRM_REG), sy_x86_register(reg));
    }
    if (tried->takes_extra) {
        expect_operand(operand_encoded_by(ZYDIS_OPERAND_ENCODING_NDSNDD), sy_x86_register(extra));
    }
    EXPECT(decoded.raw.imm[0].value.u, immediates[size]);
}

static void try_memory(const variant *tried) {
    static const int32_t displacements[] = {0, 1, -1, 127, 128, -128, -129, INT32_MAX, INT32_MIN};
    unsigned turn = 0;
    for (unsigned base = 0; base < 16; base++) {
        for (unsigned index = 0; index < 16; index++) {
            for (size_t at = 0; at < SY_COUNT_OF(displacements); at++, turn++) {
                unsigned scale = index == SY_X86_NO_INDEX ? 0 : at % 4;
                try_operands(tried, turn % 17 % 16, turn % 19 % 16,
                             sy_x86_indexed(base, index, scale, displacements[at]));
            }
        }
        if (tried->opcode < SY_X86_IMMEDIATE_8) {
            try_operands(tried, base, 15 - base, sy_x86_memory(SY_X86_CODE, (int32_t)base << 14));
        }
    }
}

static void try_opcode(sy_x86_opcode opcode, const char *mnemonic) {
    sy_x86_emit(&code, opcode, RAX, sy_x86_memory(RAX, 0));
    take(mnemonic);
    const variant tried = {opcode, mnemonic,
                           operand_encoded_by(ZYDIS_OPERAND_ENCODING_NDSNDD) != NULL};
    if (opcode & SY_X86_WIDE) {
        EXPECT(SY_MAX(decoded.operand_width, operands[0].size) >= 64, true);
    }
    try_memory(&tried);
    bool needs_memory = decoded.mnemonic == ZYDIS_MNEMONIC_LEA || opcode == SY_X86_LDMXCSR ||
                        opcode == SY_X86_STMXCSR;
    for (unsigned all = 0; !needs_memory && all < (tried.takes_extra ? 4096 : 256); all++) {
        try_operands(&tried, all % 16, all / 256, sy_x86_register(all / 16 % 16));
    }
}

static bool works_on_doubles(const char *mnemonic) {
    return mnemonic[0] == 'v' && strstr(mnemonic, "sd") != NULL;
}

/* Exchanges "sd" and "ss". */
static const char *for_singles(const char *mnemonic) {
    static char other[32];
    for (size_t at = 0; at <= strlen(mnemonic); at++) {
        bool is_size = at > 0 && mnemonic[at - 1] == 's';
        other[at] = (char)(is_size && mnemonic[at] == 'd'   ? 's'
                           : is_size && mnemonic[at] == 's' ? 'd'
                                                            : mnemonic[at]);
    }
    return other;
}

static bool may_be_widened(sy_x86_opcode opcode, const char *mnemonic) {
    return mnemonic[0] != 'v' && !(opcode & (SY_X86_WIDE | SY_X86_BYTE)) &&
           ((opcode & SY_X86_VEX) || !(opcode & SY_X86_PREFIX_66)) &&
           strstr(mnemonic, "mxcsr") == NULL;
}

static void test_every_opcode_with_every_operand(void **state) {
    (void)state;
    for (const row *each = rows; each < rows + SY_COUNT_OF(rows); each++) {
        subject = each->name;
        try_opcode(each->opcode, each->mnemonic);
        if (works_on_doubles(each->mnemonic)) {
            try_opcode(sy_x86_for_singles(each->opcode), for_singles(each->mnemonic));
        } else if (may_be_widened(each->opcode, each->mnemonic)) {
            try_opcode(each->opcode | SY_X86_WIDE, each->mnemonic);
        }
    }
}

/* ---- The other forms ---- */

static const int64_t constants[] = {0,          1,           -1,           127,       128,
                                    -128,       -129,        INT32_MAX,    INT32_MIN, 0x80000000,
                                    UINT32_MAX, 0x100000000, -0x80000001L, INT64_MIN, INT64_MAX};

static void test_arithmetic_with_a_constant(void **state) {
    (void)state;
    static const row operations[] = {ROW(ADD, "add", ) ROW(OR, "or", ) ROW(AND, "and", )
                                         ROW(SUB, "sub", ) ROW(XOR, "xor", ) ROW(CMP, "cmp", )};
    for (const row *each = operations; each < operations + SY_COUNT_OF(operations); each++) {
        subject = each->name;
        for (size_t turn = 0; turn < 64 * SY_COUNT_OF(constants); turn++) {
            int32_t constant = (int32_t)constants[turn / 64];
            sy_x86_operand operand =
                (turn & 16) ? sy_x86_memory(turn % 16, 8) : sy_x86_register(turn % 16);
            sy_x86_emit_with_constant(&code, each->opcode | ((turn & 32) ? SY_X86_WIDE : 0),
                                      operand, constant);
            take(each->mnemonic);
            expect_operand(&operands[0], operand);
            EXPECT(operands[0].size, (turn & 32) ? 64 : 32);
            EXPECT(operands[1].imm.value.s, constant);
        }
    }
}

static void test_loading_a_constant(void **state) {
    (void)state;
    subject = "a constant";
    for (size_t turn = 0; turn < 16 * SY_COUNT_OF(constants); turn++) {
        sy_x86_load_constant(&code, turn % 16, constants[turn / 16]);
        take("mov");
        uint64_t value = operands[1].imm.value.u;
        expect_operand(&operands[0], sy_x86_register(turn % 16));
        EXPECT(operands[0].size == 64 ? value : (uint32_t)value, constants[turn / 16]);
    }
}

static void test_instructions_of_one_byte(void **state) {
    (void)state;
    subject = "one byte";
    for (unsigned turn = 0; turn < 32; turn++) {
        sy_x86_emit_short(&code, turn < 16 ? SY_X86_PUSH : SY_X86_POP, turn % 16);
        take(turn < 16 ? "push" : "pop");
        expect_operand(&operands[0], sy_x86_register(turn % 16));
    }
    sy_x86_emit_short(&code, SY_X86_SPREAD_SIGN, 0);
    take("cdq");
    sy_x86_emit_short(&code, SY_X86_SPREAD_SIGN | SY_X86_WIDE, 0);
    take("cqo");
    sy_x86_emit_short(&code, SY_X86_RETURN, 0);
    take("ret");
}

static void try_jump(sy_x86_condition condition, const char *mnemonic) {
    static const int32_t distances[] = {0, 129, 130, -126, -127, 1 << 24, -ORIGIN};
    subject = mnemonic;
    for (size_t at = 0; at < SY_COUNT_OF(distances); at++) {
        uint32_t destination = (uint32_t)(ORIGIN + distances[at]);
        sy_x86_jump_to(&code, condition, destination);
        take(mnemonic);
        EXPECT(address_in(&operands[0]), destination);
        sy_x86_patch(&code, sy_x86_jump(&code, condition), destination);
        take(mnemonic);
        EXPECT(address_in(&operands[0]), destination);
    }
}

static void test_conditions_and_jumps(void **state) {
    (void)state;
    static const struct {
        sy_x86_condition condition;
        const char *suffix;
    } conditions[] = {
        {SY_X86_IF_BELOW, "b"},        {SY_X86_IF_NOT_BELOW, "nb"}, {SY_X86_IF_EQUAL, "z"},
        {SY_X86_IF_NOT_EQUAL, "nz"},   {SY_X86_IF_NOT_ABOVE, "be"}, {SY_X86_IF_ABOVE, "nbe"},
        {SY_X86_IF_UNORDERED, "p"},    {SY_X86_IF_LESS, "l"},       {SY_X86_IF_NOT_LESS, "nl"},
        {SY_X86_IF_NOT_GREATER, "le"}, {SY_X86_IF_GREATER, "nle"}};
    for (size_t index = 0; index < SY_COUNT_OF(conditions); index++) {
        sy_x86_condition condition = conditions[index].condition;
        try_jump(condition, sy_test_format("j%s", conditions[index].suffix));
        try_opcode(SY_X86_SET_IF + condition, sy_test_format("set%s", conditions[index].suffix));
        try_opcode(SY_X86_MOVE_IF + condition, sy_test_format("cmov%s", conditions[index].suffix));
    }
    try_jump(SY_X86_ALWAYS, "jmp");
    try_jump(SY_X86_AS_CALL, "call");
}

static void test_padding_does_nothing(void **state) {
    (void)state;
    static const char before[64];
    subject = "padding";
    for (size_t length = 1; length <= sizeof before; length++) {
        sy_x86_emit_bytes(&code, before, length);
        sy_x86_align(&code, 32);
        EXPECT(code.length, (length + 31) / 32 * 32);
        for (size_t offset = length; offset < code.length; offset += decoded.length) {
            decode_at(offset);
            EXPECT(decoded.mnemonic, ZYDIS_MNEMONIC_NOP);
        }
        code.length = 0;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_opcode_with_every_operand),
        cmocka_unit_test(test_arithmetic_with_a_constant),
        cmocka_unit_test(test_loading_a_constant),
        cmocka_unit_test(test_instructions_of_one_byte),
        cmocka_unit_test(test_conditions_and_jumps),
        cmocka_unit_test(test_padding_does_nothing),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(code.bytes);
    return failures;
}
