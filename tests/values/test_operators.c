/* Every cell of the operator table, and every pairing that it leaves out. */
#include <string.h>

#include "tests/support/expect.h"

#define INT(value) "ICONST " #value "\n"
#define FLOAT(value) "PUSH_FLOAT " #value "\n"
#define LARGEST INT(9223372036854775807)
#define SMALLEST INT(-9223372036854775808)
#define NOT_A_NUMBER FLOAT(0.0) FLOAT(0.0) "DIV\n"
#define INFINITE FLOAT(1.0) FLOAT(0.0) "DIV\n"

static void expect_result(const char *operands, const char *mnemonic, const char *expected) {
    sy_expect(SY_AS_ASSEMBLY, sy_test_format("%s%s\nPRINT\n", operands, mnemonic), expected);
}

static const struct {
    const char *type;
    const char *code;
} samples[] = {
    {"nil", "PUSH_NIL\n"},
    {"bool", "PUSH_TRUE\n"},
    {"int", INT(2)},
    {"float", FLOAT(2.0)},
    {"string", "PUSH_STRING \"ab\"\n"},
    {"list", INT(7) "BUILD_COLLECTION 1\n"},
    {"stack", INT(8) "BUILD_STACK 1\n"},
    {"vector", INT(6) "BUILD_VECTOR 1\n"},
    {"map", "CALL_BUILTIN Map 0\n"},
    {"function", "LOAD len\n"},
    {"class", "CLASS A\n"},
    {"instance", "CLASS A\nCALL_VALUE 0\n"},
};

#define FOR_NUMBERS(mnemonic, text, mixed_type)                                               \
    {"int " mnemonic " int", text "\nint"}, {"int " mnemonic " float", text "\n" mixed_type}, \
        {"float " mnemonic " int", text "\n" mixed_type}, {                                   \
        "float " mnemonic " float", text "\n" mixed_type                                      \
    }
#define FOR_ORDER(mnemonic, text)                                                       \
    {"int " mnemonic " int", text "\nbool"}, {"int " mnemonic " float", text "\nbool"}, \
        {"float " mnemonic " int", text "\nbool"}, {                                    \
        "float " mnemonic " float", text "\nbool"                                       \
    }
#define FOR_VECTOR(mnemonic, with_number, with_vector)                       \
    {"vector " mnemonic " int", "<" with_number ".000000>\nvector"},         \
        {"vector " mnemonic " float", "<" with_number ".000000>\nvector"}, { \
        "vector " mnemonic " vector", "<" with_vector ".000000>\nvector"     \
    }

/* What the samples give, and its type. */
static const struct {
    const char *pairing;
    const char *result;
} cells[] = {
    FOR_NUMBERS("ADD", "4", "float"),
    FOR_NUMBERS("SUB", "0", "float"),
    FOR_NUMBERS("MUL", "4", "float"),
    FOR_NUMBERS("DIV", "1", "float"),
    FOR_NUMBERS("MOD", "0", "float"),
    FOR_ORDER("LT", "false"),
    FOR_ORDER("LE", "true"),
    FOR_ORDER("GT", "false"),
    FOR_ORDER("GE", "true"),
    FOR_VECTOR("ADD", "8", "12"),
    FOR_VECTOR("SUB", "4", "0"),
    FOR_VECTOR("MUL", "12", "36"),
    FOR_VECTOR("DIV", "3", "1"),
    {"string ADD string", "abab\nstring"},
    {"string MUL int", "abab\nstring"},
    {"list ADD list", "[7, 7]\nlist"},
    {"list ADD stack", "[7, 8]\nlist"},
    {"stack ADD list", "[8, 7]\nstack"},
    {"stack ADD stack", "[8, 8]\nstack"},
    {"stack SUB stack", "[]\nstack"},
    {"list MUL int", "[7, 7]\nlist"},
    {"list MUL float", "[7, 7]\nlist"},
    {"stack MUL int", "[8, 8]\nstack"},
    {"stack MUL float", "[8, 8]\nstack"},
};

static void check_pairing(const char *mnemonic, size_t left, size_t right) {
    const char *pairing =
        sy_test_format("%s %s %s", samples[left].type, mnemonic, samples[right].type);
    const char *source = sy_test_format("%s%s%s\nDUP\nPRINT\nCALL_BUILTIN type 1\nPRINT\n",
                                        samples[left].code, samples[right].code, mnemonic);
    for (size_t cell = 0; cell < SY_COUNT_OF(cells); cell++) {
        if (strcmp(cells[cell].pairing, pairing) == 0) {
            sy_expect(SY_AS_ASSEMBLY, source, cells[cell].result);
            return;
        }
    }
    sy_expect(SY_AS_ASSEMBLY, source,
              sy_test_format("! Can't apply %s to %s and %s.", mnemonic, samples[left].type,
                             samples[right].type));
    sy_expect(SY_AS_ASSEMBLY, sy_test_format(".numbers float\n%s", source),
              strcmp(mnemonic, "ADD") == 0 ? "! Operands must be two numbers or two strings."
                                           : "! Operands must be numbers.");
}

static void test_each_pairing_gives_its_cell_or_is_refused(void **state) {
    (void)state;
    const char *const mnemonics[] = {"ADD", "SUB", "MUL", "DIV", "MOD", "LT", "LE", "GT", "GE"};
    for (size_t index = 0; index < SY_COUNT_OF(mnemonics); index++) {
        for (size_t left = 0; left < SY_COUNT_OF(samples); left++) {
            for (size_t right = 0; right < SY_COUNT_OF(samples); right++) {
                check_pairing(mnemonics[index], left, right);
            }
        }
    }
}

static void test_int_opcodes_take_only_ints(void **state) {
    (void)state;
    const char *const results[][2] = {{"IADD", "-11"},
                                      {"ISUB", "-17"},
                                      {"IMUL", "-42"},
                                      {"IDIV", "-4"},
                                      {"IREM", "-2"},
                                      {"BIT_AND", "2"},
                                      {"BIT_OR", "-13"},
                                      {"BIT_XOR", "-15"},
                                      {"SHL", "-112"},
                                      {"SHR", "-2"},
                                      {"USHR", "2305843009213693950"},
                                      {"WRAP_ADD", "-11"},
                                      {"WRAP_SUB", "-17"},
                                      {"WRAP_MUL", "-42"}};
    for (size_t index = 0; index < SY_COUNT_OF(results); index++) {
        const char *mnemonic = results[index][0];
        expect_result(INT(-14) INT(3), mnemonic, results[index][1]);
        expect_result(INT(1) FLOAT(1.0), mnemonic,
                      sy_test_format("! %s needs two ints, but got int and float.", mnemonic));
        expect_result("PUSH_NIL\n" INT(1), mnemonic,
                      sy_test_format("! %s needs two ints, but got nil and int.", mnemonic));
    }
    expect_result(INT(1) INT(63), "SHL", "-9223372036854775808");
    expect_result(INT(1) INT(64), "SHL", "! SHL needs a count from 0 to 63, but got 64.");
    expect_result(INT(1) INT(-1), "USHR", "! USHR needs a count from 0 to 63, but got -1.");
}

static void test_ints_never_wrap_unless_asked(void **state) {
    (void)state;
    expect_result(INT(9223372036854775806) INT(1), "ADD", "9223372036854775807");
    expect_result(LARGEST INT(1), "ADD",
                  "! Integer overflow: 9223372036854775807 + 1 does not fit in 64 bits.");
    expect_result(SMALLEST INT(1), "ISUB",
                  "! Integer overflow: -9223372036854775808 - 1 does not fit in 64 bits.");
    expect_result(INT(4294967296) INT(2147483648), "MUL",
                  "! Integer overflow: 4294967296 * 2147483648 does not fit in 64 bits.");
    expect_result(SMALLEST INT(-1), "DIV",
                  "! Integer overflow: -9223372036854775808 / -1 does not fit in 64 bits.");
    expect_result(SMALLEST, "NEG",
                  "! Integer overflow: -(-9223372036854775808) does not fit in 64 bits.");
    expect_result(SMALLEST INT(-1), "MOD", "0");
    expect_result(SMALLEST INT(-1), "IREM", "0");
    expect_result(LARGEST INT(1), "WRAP_ADD", "-9223372036854775808");
    expect_result(SMALLEST INT(1), "WRAP_SUB", "9223372036854775807");
    expect_result(LARGEST INT(2), "WRAP_MUL", "-2");
    expect_result(INT(6442450944), "WRAP32", "-2147483648");
}

static void test_division_and_remainders(void **state) {
    (void)state;
    const char *const dividing[] = {"DIV", "IDIV", "MOD", "IREM"};
    for (size_t index = 0; index < SY_COUNT_OF(dividing); index++) {
        expect_result(INT(1) INT(0), dividing[index], "! Integer division by zero.");
    }
    expect_result(INT(-7) INT(2), "DIV", "-3");
    expect_result(INT(-7) FLOAT(2.0), "DIV", "-3.5");
    expect_result(INT(-7) FLOAT(0.0), "DIV", "-inf");
    sy_expect_value("[7 % 3, -7 % 3, 7 % -3, -7 % -3, -6 % 3, 6 % -3]", "[1, 2, -2, -1, 0, 0]");
    sy_expect_value("[7.25 % 2, -7.25 % 2, 7.25 % -2, 5.5 % 2.5, -0.5 % 0.25]",
                    "[1.25, 0.75, -0.75, 0.5, 0]");
    expect_result(FLOAT(1e22) FLOAT(7.0), "MOD", "4");
    expect_result(FLOAT(9007199254740994.0) FLOAT(10.0), "MOD", "4");
    expect_result(FLOAT(-0.0) FLOAT(3.0), "MOD", "0");
    expect_result(FLOAT(1.0) FLOAT(0.0), "MOD", "nan");
    expect_result(INFINITE FLOAT(2.0), "MOD", "nan");
    expect_result(NOT_A_NUMBER FLOAT(2.0), "MOD", "nan");
    expect_result(FLOAT(2.0) NOT_A_NUMBER, "MOD", "nan");
    expect_result(FLOAT(2.0) INFINITE, "MOD", "2");
}

static void test_ints_and_floats_compare_exactly(void **state) {
    (void)state;
    expect_result(INT(9007199254740993) FLOAT(9007199254740992.0), "EQ", "false");
    expect_result(INT(9007199254740993) FLOAT(9007199254740992.0), "GT", "true");
    expect_result(FLOAT(9007199254740992.0) INT(9007199254740993), "GE", "false");
    expect_result(LARGEST FLOAT(9223372036854775808.0), "LT", "true");
    expect_result(SMALLEST FLOAT(-9223372036854775808.0), "EQ", "true");
    expect_result(INT(1) FLOAT(1.5), "LT", "true");
    const char *const comparing[] = {"EQ", "LT", "LE", "GT", "GE"};
    for (size_t index = 0; index < SY_COUNT_OF(comparing); index++) {
        expect_result(INT(1) NOT_A_NUMBER, comparing[index], "false");
        expect_result(NOT_A_NUMBER NOT_A_NUMBER, comparing[index], "false");
    }
}

static void test_same_is_identity(void **state) {
    (void)state;
    expect_result(INT(1) FLOAT(1.0), "EQ", "true");
    expect_result(INT(1) FLOAT(1.0), "SAME", "false");
    expect_result(LARGEST INT(0) "ADD\n" LARGEST, "SAME", "true");
    expect_result("PUSH_STRING \"ab\"\n" INT(20) "MUL\nPUSH_STRING \"abab\"\n" INT(10) "MUL\n",
                  "SAME", "true");
    expect_result("BUILD_COLLECTION 0\nBUILD_COLLECTION 0\n", "SAME", "false");
    expect_result("BUILD_COLLECTION 0\nDUP\n", "SAME", "true");
}

static void test_unary_operators(void **state) {
    (void)state;
    expect_result(FLOAT(0.0), "NEG", "-0");
    expect_result(NOT_A_NUMBER, "NEG", "nan");
    expect_result(FLOAT(-2.9), "TO_INT", "-2");
    expect_result("PUSH_TRUE\n", "TO_INT", "1");
    expect_result(FLOAT(-9223372036854775808.0), "TO_INT", "-9223372036854775808");
    expect_result(FLOAT(9223372036854775808.0), "TO_INT",
                  "! TO_INT can't turn 9223372036854775808 into a 64-bit int.");
    expect_result(NOT_A_NUMBER, "TO_INT", "! TO_INT can't turn nan into a 64-bit int.");
    expect_result(LARGEST, "TO_FLOAT", "9223372036854775808");
    expect_result(INT(5), "BIT_NOT", "-6");
    expect_result(INT(0), "NOT", "false");
    expect_result("PUSH_NIL\n", "NEG", "! NEG needs a number, but got nil.");
    expect_result("PUSH_NIL\n", "TO_INT", "! TO_INT needs a number or a bool, but got nil.");
    expect_result("PUSH_TRUE\n", "TO_FLOAT", "! TO_FLOAT needs a number, but got bool.");
    expect_result(FLOAT(1.0), "WRAP32", "! WRAP32 needs an int, but got float.");
    expect_result(INT(1), "LEN", "! LEN needs a list, stack, vector, string or map, but got int.");
    expect_result("PUSH_NIL\n", "BUILD_VECTOR 1", "! A vector holds only numbers, but got nil.");
    sy_expect(SY_AS_LOX, "-\"a\";", "! Operand must be a number.");
}

static void test_operands_are_left_unchanged(void **state) {
    (void)state;
    sy_expect_program(
        "var a = Stack([1, 2, 3]); var b = Stack([2, 3]); var v = Vector([1, 2]);"
        "print [a - b, a + b, b * 2, v * v, v - 1]; print [a, b, v];",
        "[[1], [1, 2, 3, 2, 3], [2, 3, 2, 3], <1.000000,4.000000>, <0.000000,1.000000>]\n"
        "[[1, 2, 3], [2, 3], <1.000000,2.000000>]");
    sy_expect_program("var rows = [[0]] * 2; rows[0][0] = 1; print rows;", "[[1], [1]]");
}

static void test_mismatched_sizes_are_errors(void **state) {
    (void)state;
    sy_expect_value("Stack([1, 2]) - Stack([1])",
                    "! The right stack's items do not match the top of the left stack.");
    sy_expect_value("Stack([1]) - Stack([1, 1])", "! Can't take a stack of 2 off a stack of 1.");
    sy_expect_value("Stack([1, [2]]) - Stack([[2]])", "[1]");
    sy_expect_value("Vector([1]) + Vector([1, 2])",
                    "! The vectors must have the same length, but have 1 and 2 items.");
    sy_expect_value("[1] * 0", "[]");
    sy_expect_value("[1] * -1", "! Can't repeat a list -1 times.");
    sy_expect_value("[1] * 1.5", "! Can't repeat a list 1.5 times.");
    sy_expect(SY_AS_LOX_WITH_INTS, "\"a\" * -1;", "! Can't repeat a string -1 times.");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_pairing_gives_its_cell_or_is_refused),
        cmocka_unit_test(test_int_opcodes_take_only_ints),
        cmocka_unit_test(test_ints_never_wrap_unless_asked),
        cmocka_unit_test(test_division_and_remainders),
        cmocka_unit_test(test_ints_and_floats_compare_exactly),
        cmocka_unit_test(test_same_is_identity),
        cmocka_unit_test(test_unary_operators),
        cmocka_unit_test(test_operands_are_left_unchanged),
        cmocka_unit_test(test_mismatched_sizes_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
