/* Compares each fast path with the general path on edge cases. A function is first called with
 * typical operands, which choose its fast path, and then with the edge case. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/difference.h"
#include "tests/support/expect.h"
#include "vm/stack/bytecode/builtin_table.h"

#define FLOAT(text) "FCONST " #text
#define INT(text) "ICONST " #text
#define LIST "ICONST 10\nPUSH \"b\"\nFCONST 2.5\nBUILD_COLLECTION 3"
#define MAP "CALL map"
#define STRING "PUSH \"abc\""
#define WIDE INT(4503599627370496)

/* clang-format off */
static const char *const floats[] = {
    FLOAT(0), FLOAT(-0.0), FLOAT(1), FLOAT(-1), FLOAT(2), FLOAT(3), FLOAT(0.5), FLOAT(-0.5), FLOAT(-0.25),
    FLOAT(2.5), FLOAT(0.49999999999999994), FLOAT(2.9999999999999996), FLOAT(-7.1), FLOAT(1e-300),
    FLOAT(-1e-300), FLOAT(5e-324), FLOAT(4294967296), FLOAT(1125899906842623), FLOAT(1125899906842623.5),
    FLOAT(-1125899906842623.5), FLOAT(1125899906842624), FLOAT(2251799813685248.5),
    FLOAT(-2251799813685248.5), FLOAT(4503599627370496), FLOAT(-4503599627370497), FLOAT(9223372036854775808.0), FLOAT(1.7e308),
    FLOAT(inf), FLOAT(-inf), FLOAT(nan), NULL};

static const char *const ints[] = {
    INT(0), INT(1), INT(-1), INT(2), INT(3), INT(-7), INT(63), INT(64), INT(2147483648), INT(4294967296),
    INT(33554432), INT(-33554432), INT(1000000007), INT(1125899906842623), INT(1125899906842624),
    INT(-1125899906842624), INT(-1125899906842625), INT(2251799813685248), INT(9007199254740993),
    INT(9223372036854775807), INT(-9223372036854775807), INT(-9223372036854775808), NULL};

static const char *const others[] = {
    "NIL", "TRUE", "FALSE", INT(0), INT(1), FLOAT(0), FLOAT(1), FLOAT(nan), WIDE, "PUSH \"\"",
    "PUSH \"a\"", "PUSH \"\\xff\"", STRING, "PUSH \"seventeen bytes!!\"",
    "PUSH \"seventeen \"\nPUSH \"bytes!!\"\nADD", "PUSH \"0123456789\"\nICONST 13\nMUL", LIST,
    "BUILD_COLLECTION 0", "ICONST 1\nBUILD_STACK 1", "ICONST 1\nBUILD_VECTOR 1", MAP, "CLOSURE map",
    "LOAD abs", "CLASS Box", "CLASS Box\nCALL_VALUE 0", NULL};
/* clang-format on */

typedef struct {
    const char *code;
    const char *typical[2]; /* with no second, the edge's own is used, as a cached divisor needs */
    const char *const *edges;
    bool floats_only;
} operation;

static const char helpers[] =
    ".func map 0\nCALL_BUILTIN Map 0\nDUP\nICONST 1\nICONST 2\nSET_INDEX\n"
    "DUP\nPUSH \"a\"\nICONST 3\nSET_INDEX\nRET\n.end\n"
    ".func show 1\nLOAD_LOCAL 0\nPRINT\n"
    "LOAD_LOCAL 0\nCALL_BUILTIN type 1\nPRINT\n.end\n";

static void check_case(const operation *tried, const char *left, const char *right) {
    /* Each case takes the next combination of places for its operands and its result. */
    static const char *const loads[] = {"LOAD_LOCAL 0\nLOAD_LOCAL 1", "LOAD left\nLOAD_LOCAL 1",
                                        "LOAD_LOCAL 0\nLOAD right", "LOAD left\nLOAD right"};
    static const char *const stores[] = {"", "STORE result\nLOAD result", "DUP\nSTORE_LOCAL 2"};
    static size_t turn;
    turn++;
    const char *warm = sy_test_format("%s\n%s\nCALL tried\nPOP\n", tried->typical[0],
                                      tried->typical[1] == NULL ? right : tried->typical[1]);
    const char *edge = sy_test_format("%s\n%s\nCALL tried\nCALL show\n", left, right);
    const char *source = sy_test_format(
        ".numbers %s\nNIL\nSTORE left\nNIL\nSTORE right\n"
        "%s%s%s%s.func tried 2\nLOAD_LOCAL 0\nSTORE left\nLOAD_LOCAL 1\nSTORE right\n"
        "%s\n%s\n%s\nRET\nyes: PUSH \"jumped\"\nRET\n.end\n%s",
        tried->floats_only ? "float" : "int", warm, warm, edge, edge,
        loads[turn % SY_COUNT_OF(loads)], tried->code, stores[turn % SY_COUNT_OF(stores)], helpers);
    sy_module *module = sy_test_compile(SY_LANGUAGE_ASSEMBLY, source);
    sy_options options = sy_default_options();
    sy_test_run fast = sy_test_run_module(module, &options);
    options.optimize = false;
    sy_test_run general = sy_test_run_module(module, &options);
    sy_test_agree(&general, &fast, source);
    sy_test_run_free(&general);
    sy_test_run_free(&fast);
    sy_module_free(module);
}

/* Tries every value of every kind in each operand, beside a typical one. */
static void check_singly(operation tried) {
    const char *const *const lists[] = {floats, ints, others};
    for (size_t index = 0; index < SY_COUNT_OF(lists); index++) {
        for (const char *const *edge = lists[index]; *edge != NULL; edge++) {
            check_case(&tried, *edge,
                       tried.typical[1] == NULL ? tried.typical[0] : tried.typical[1]);
            check_case(&tried, tried.typical[0], *edge);
        }
    }
}

static void check_in_pairs(operation tried) {
    check_singly(tried);
    for (const char *const *left = tried.edges; *left != NULL; left++) {
        for (const char *const *right = tried.edges; *right != NULL; right++) {
            check_case(&tried, *left, *right);
        }
    }
}

#define FOR_EACH(code, ...)                                                                   \
    for (const char *const *code = (const char *const[]){__VA_ARGS__, NULL}; *(code) != NULL; \
         (code)++)

static void test_float_arithmetic(void **state) {
    (void)state;
    FOR_EACH(code, "ADD", "SUB", "MUL", "DIV", "MOD", "CALL_BUILTIN min 2", "CALL_BUILTIN max 2") {
        check_in_pairs((operation){*code, {FLOAT(9), FLOAT(1)}, floats, true});
    }
    check_in_pairs((operation){"MOD", {FLOAT(9), NULL}, floats, true});
    check_in_pairs((operation){"MOD", {FLOAT(9), FLOAT(0.1)}, floats, true});
    FOR_EACH(code, "CALL_BUILTIN bitAnd 2", "CALL_BUILTIN bitOr 2", "CALL_BUILTIN bitXor 2",
             "CALL_BUILTIN shiftLeft 2", "CALL_BUILTIN shiftRight 2") {
        check_in_pairs((operation){*code, {FLOAT(9), FLOAT(1)}, floats, true});
    }
    check_in_pairs((operation){"MOD", {FLOAT(1e300), FLOAT(0.1)}, floats, true});
    FOR_EACH(code, "POP\nNEG", "POP\nTO_INT", "POP\nTO_FLOAT") {
        check_singly((operation){*code, {FLOAT(9), FLOAT(1)}, floats, true});
        check_singly((operation){*code, {FLOAT(9), FLOAT(1)}, floats, false});
    }
}

/* Every builtin of numbers is tried, so that one that gains a fast path is covered. */
static void test_builtins_of_numbers(void **state) {
    (void)state;
    for (sy_builtin builtin = 0; builtin < SY_BUILTIN_COUNT; builtin++) {
        int count = sy_builtins[builtin].fewest_arguments;
        char code[64];
        snprintf(code, sizeof code, "CALL_BUILTIN %s %d", sy_builtins[builtin].name, count);
        if (count == 1 || count == 2) {
            check_singly((operation){code, {FLOAT(9), FLOAT(1)}, floats, true});
            check_singly((operation){code, {FLOAT(9), FLOAT(1)}, floats, false});
        }
    }
}

static void test_int_arithmetic(void **state) {
    (void)state;
    FOR_EACH(code, "IADD", "ISUB", "IMUL") {
        check_in_pairs((operation){*code, {INT(9), INT(4)}, ints, false});
        check_in_pairs((operation){*code, {WIDE, INT(4)}, ints, false});
    }
    FOR_EACH(code, "ADD", "SUB", "MUL", "DIV", "POP\nWRAP32", "POP\nNEG", "POP\nBIT_NOT") {
        check_singly((operation){*code, {INT(9), INT(4)}, ints, false});
    }
    FOR_EACH(code, "IDIV", "IREM", "MOD") {
        check_in_pairs((operation){*code, {WIDE, NULL}, ints, false});
    }
    FOR_EACH(code, "IDIV", "IREM", "MOD", "BIT_AND", "BIT_OR", "BIT_XOR", "SHL", "SHR", "USHR",
             "WRAP_ADD", "WRAP_SUB", "WRAP_MUL") {
        check_in_pairs((operation){*code, {WIDE, INT(1)}, ints, false});
    }
}

static void test_comparisons(void **state) {
    (void)state;
    static const operation kinds[] = {{NULL, {FLOAT(1), FLOAT(2)}, floats, true},
                                      {NULL, {INT(1), INT(2)}, ints, false},
                                      {NULL, {WIDE, INT(2)}, ints, false}};
    for (size_t index = 0; index < SY_COUNT_OF(kinds); index++) {
        operation tried = kinds[index];
        FOR_EACH(code, "LT", "LE\nJUMP_IF yes\nNIL", "EQ") {
            tried.code = *code;
            check_in_pairs(tried);
        }
        FOR_EACH(code, "GT\nNOT", "GE", "LT\nJUMP_IF yes\nNIL", "GT\nJUMP_IF_NOT yes\nNIL",
                 "GE\nJUMPIFZERO yes\nNIL", "EQ\nJUMP_IF yes\nNIL", "NE\nJUMP_IF yes\nNIL",
                 "SAME") {
            tried.code = *code;
            check_singly(tried);
        }
    }
    FOR_EACH(code, "EQ", "NE\nJUMP_IF yes\nNIL", "EQ\nJUMP_IF yes\nNIL", "SAME") {
        check_in_pairs((operation){*code, {STRING, "NIL"}, others, false});
    }
    FOR_EACH(code, "NOT", "JUMP_IF yes", "JUMP_IF_NOT yes", "JUMPIFZERO yes", "JUMPIFNONZERO yes",
             "NIL\nEQ", "PUSH \"a\"\nNE\nJUMP_IF yes", "FALSE\nEQ\nJUMP_IF yes",
             "PUSH \"seventeen bytes!!\"\nEQ") {
        check_singly((operation){*code, {INT(1), INT(1)}, others, false});
    }
}

static void test_containers(void **state) {
    (void)state;
    FOR_EACH(container, LIST, STRING, MAP, "ICONST 1\nICONST 2\nBUILD_VECTOR 2") {
        FOR_EACH(code, "GET_INDEX", "ICONST 5\nSET_INDEX\nLOAD_LOCAL 0",
                 "FCONST 5\nSET_INDEX\nLOAD_LOCAL 0", "ICONST 1\nSWAP\nSET_INDEX\nLOAD_LOCAL 0",
                 "POP\nLEN", "POP\nCALL_BUILTIN len 1") {
            check_singly((operation){*code, {*container, INT(1)}, others, false});
            check_singly((operation){*code, {*container, FLOAT(1)}, others, true});
        }
    }
    check_singly((operation){
        "CALL_BUILTIN push 2\nLOAD_LOCAL 0", {"BUILD_COLLECTION 0", INT(1)}, others, false});
    check_singly((operation){"POP\nCALL_BUILTIN pop 1", {LIST, INT(1)}, others, false});
    check_singly((operation){"CALL_BUILTIN has 2", {MAP, INT(1)}, others, false});
    check_singly((operation){"BUILD_COLLECTION 2", {INT(1), INT(1)}, others, false});
    check_singly((operation){"CALL_BUILTIN ord 1", {INT(1), "PUSH \"a\""}, others, false});
    check_singly((operation){"CALL_BUILTIN ord 1", {INT(1), "PUSH \"a\""}, others, true});
    check_in_pairs((operation){"ADD", {STRING, STRING}, others, false});
}

static void test_members_and_calls_of_other_values(void **state) {
    (void)state;
    static const char box[] = "CLASS Box\nCLOSURE tried\nMETHOD m\nCALL_VALUE 0\n"
                              "DUP\nCLOSURE show\nSET_FIELD x";
    FOR_EACH(code, "POP\nGET_FIELD x", "SET_FIELD x\nNIL", "SET_FIELD y\nNIL", "INVOKE x 1") {
        check_singly((operation){*code, {box, INT(1)}, others, false});
    }
    FOR_EACH(callee, "CLOSURE map", "CLASS Box", "LOAD Map") {
        check_singly((operation){"POP\nCALL_VALUE 0", {*callee, INT(1)}, others, false});
    }
}

/* A site that has met several callees checks each one's arity itself. */
static void test_a_late_callee_with_another_arity(void **state) {
    (void)state;
    FOR_EACH(call, "all[i](i)", "(o.f = all[i]) and o.f(i)") {
        FOR_EACH(last, "two", "o.two") {
            sy_expect(
                SY_AS_LOX,
                sy_test_format("class A { one(a) {} two(a, b) {} } var o = A(); o.two(1, 2);\n"
                               "fun one(a) {} fun two(a, b) {} two(1, 2);\n"
                               "var all = [one, o.one, one, o.one, one, %s];\n"
                               "for (var i = 0; i < 6; i = i + 1) %s;",
                               *last, *call),
                "! Expected 2 arguments but got 1.");
        }
    }
}

/* Dividends near multiples and half multiples of the divisor, where a rounded quotient is off. */
static void test_division_near_multiples(void **state) {
    (void)state;
    static const char format[] =
        "fun remainder(x, d) { return x %% d; }\n"
        "var d = %s;\n"
        "for (var i = 0; i < 400; i = i + 1) {\n"
        "  var near = floor(floor(pow(2, random() * 51) / d) * d + d * (i %% 2) / 2);\n"
        "  for (var step = -1; step <= 1; step = step + 1) {\n"
        "    var x = near + step * %s;\n"
        "    print [x %% d, -x %% d, x / d, remainder(x, d + i), floor(x), floor(-x)];\n"
        "  }\n"
        "}\n";
    FOR_EACH(divisor, "0.75", "2", "3", "49", "1000000007", "562949953421313", "1125899906842623") {
        FOR_EACH(step, "1", "random()", "near * pow(0.5, 52)") {
            for (sy_dialect dialect = SY_AS_LOX; dialect <= SY_AS_LOX_WITH_INTS; dialect++) {
                const char *source = sy_test_format(format, *divisor, *step);
                sy_module *module = sy_test_module(dialect, source);
                sy_options options = sy_default_options();
                sy_test_run fast = sy_test_run_module(module, &options);
                options.optimize = false;
                sy_test_run general = sy_test_run_module(module, &options);
                assert_int_equal(general.result.status, SY_OK);
                sy_test_agree(&general, &fast, source);
                sy_test_run_free(&general);
                sy_test_run_free(&fast);
                sy_module_free(module);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_float_arithmetic),
        cmocka_unit_test(test_builtins_of_numbers),
        cmocka_unit_test(test_int_arithmetic),
        cmocka_unit_test(test_comparisons),
        cmocka_unit_test(test_containers),
        cmocka_unit_test(test_members_and_calls_of_other_values),
        cmocka_unit_test(test_a_late_callee_with_another_arity),
        cmocka_unit_test(test_division_near_multiples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
