/* The code that Lox compiles to, which instruction counts depend on, and its error reports. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/modules.h"
#include "vm/stack/bytecode/module.h"

static void compiles(const char *source, const char *listing) {
    sy_test_listing(SY_LANGUAGE_LOX, source, listing);
}

static void refused(const char *source, const char *errors) {
    sy_test_refused(SY_LANGUAGE_LOX, source, strlen(source), errors);
}

static void test_globals_and_locals(void **state) {
    (void)state;
    compiles("var a; a = len(a);",
             "PUSH_NIL / STORE a / LOAD len / LOAD a / CALL_VALUE 1 / ASSIGN a");
    compiles("{ var a; { var b = a; } var c = -1; }",
             "PUSH_NIL / STORE_LOCAL 0 / LOAD_LOCAL 0 / STORE_LOCAL 1 / LOADCONST -1.0 / "
             "STORE_LOCAL 1");
    compiles("-a; -\"s\";", "LOAD a / NEG / POP / LOADCONST \"s\" / NEG / POP");
}

static void test_an_assignment_copies_only_a_value_that_is_used(void **state) {
    (void)state;
    compiles(
        "a = b.c = d[e] = f;",
        "LOAD b / LOAD d / LOAD e / LOAD f / TUCK2 / SET_INDEX / TUCK / SET_FIELD c / ASSIGN a");
    compiles("b.c = a = f;", "LOAD b / LOAD f / DUP / ASSIGN a / SET_FIELD c");
    compiles("a or (b = c);",
             "LOAD a / DUP / JUMP_IF L1 / POP / LOAD c / DUP / ASSIGN b / L1: / POP");
}

static void test_a_logical_chain_jumps_once(void **state) {
    (void)state;
    compiles("print a and b and c;", "LOAD a / DUP / JUMP_IF_NOT L1 / POP / LOAD b / DUP / "
                                     "JUMP_IF_NOT L1 / POP / LOAD c / L1: / PRINT");
}

static void test_branches_and_loops(void **state) {
    (void)state;
    compiles("if (a) {} else if (b) {} else c;",
             "LOAD a / JUMP_IF_NOT L1 / JUMP L3 / L1: / LOAD b / JUMP_IF_NOT L2 / JUMP L3 / L2: / "
             "LOAD c / POP / L3:");
    compiles(
        "for (; a; b = c or d) { continue; break; }",
        "L1: / LOAD a / JUMP_IF_NOT L4 / JUMP L2 / JUMP L4 / L2: / LOAD c / DUP / JUMP_IF L3 / "
        "POP / LOAD d / L3: / ASSIGN b / JUMP L1 / L4:");
}

static void test_only_captured_locals_are_closed(void **state) {
    (void)state;
    compiles("for (;;) { var a; var b; continue; fun f() { b; } break; }",
             "L1: / PUSH_NIL / STORE_LOCAL 0 / PUSH_NIL / STORE_LOCAL 1 / JUMP L1 / CLOSURE f / "
             "STORE_LOCAL 2 / CLOSE_UPVALUES 0 / JUMP L2 / CLOSE_UPVALUES 1 / JUMP L1 / L2: / "
             ".func f 0 / .capture local 1 / LOAD_UPVALUE 0 / POP / .end");
}

static void test_a_variable_is_captured_once_by_each_function(void **state) {
    (void)state;
    compiles("fun f(a, b) { fun g() { b; fun h() { a; b; a; } a; } }",
             "CLOSURE f / STORE f / .func f 2 / CLOSURE g / STORE_LOCAL 2 / .end / "
             ".func g 0 / .capture local 1 / .capture local 0 / LOAD_UPVALUE 0 / POP / CLOSURE h / "
             "STORE_LOCAL 0 / LOAD_UPVALUE 1 / POP / .end / "
             ".func h 0 / .capture upvalue 1 / .capture upvalue 0 / LOAD_UPVALUE 0 / POP / "
             "LOAD_UPVALUE 1 / POP / LOAD_UPVALUE 0 / POP / .end");
}

static void test_classes(void **state) {
    (void)state;
    compiles(
        "class A < B { init(x) { super.init(x); } }",
        "CLASS A / LOAD B / DUP / STORE_LOCAL 0 / INHERIT / CLOSURE init / METHOD init / "
        "STORE A / CLOSE_UPVALUES 0 / .func init 2 / .capture local 0 / LOAD_LOCAL 0 / "
        "LOAD_LOCAL 1 / LOAD_UPVALUE 0 / INVOKE_SUPER init 1 / POP / LOAD_LOCAL 0 / RET / .end");
}

static void test_columns_point_at_the_operation(void **state) {
    (void)state;
    static const char source[] = "\"é✓\" + f(x).y -\n  z;";
    static const uint32_t places[][2] = {{1, 1},  {1, 8}, {1, 10}, {1, 9},
                                         {1, 13}, {1, 6}, {2, 3},  {2, 3}};
    sy_module *module = sy_test_compile_bytes(SY_LANGUAGE_LOX, source, strlen(source));
    for (size_t index = 0; index < SY_COUNT_OF(places); index++) {
        assert_int_equal(sy_bytecode_of(module)->functions[0].code[index].line, places[index][0]);
        assert_int_equal(sy_bytecode_of(module)->functions[0].code[index].column, places[index][1]);
    }
    sy_module_free(module);
}

static void test_files_as_editors_save_them(void **state) {
    (void)state;
    compiles("\xEF\xBB\xBF// note\r\nprint \"a\r\nb\rc\";\r\n", "LOADCONST \"a\\nb\\rc\" / PRINT");
    compiles("// note\rprint \"a\";\r", "LOADCONST \"a\" / PRINT");
    refused("// note\r\rprint;", "3:6: Error at ';': Expect expression.");
    compiles("", "");
}

static void test_stray_bytes_and_open_strings(void **state) {
    (void)state;
    refused("print 1;\nprint \"open\n", "2:7: Error: Unterminated string.");
    refused("print “curly”;", "1:7: Error: Unexpected character.");
    sy_test_refused(SY_LANGUAGE_LOX, "1;\0\xFF", 4, "1:3: Error: Unexpected character.");
    refused("print 1 // é", "1:8: Error at end: Expect ';' after value.");
}

static void test_an_error_quotes_little_of_a_long_token(void **state) {
    (void)state;
    char *source = SY_TEST_GENERATE({"var \"", 1}, {"é", 32768}, {"\";", 1});
    char *expected =
        SY_TEST_GENERATE({"1:5: Error at '\"", 1}, {"é", 48}, {"...': Expect variable name.", 1});
    refused(source, expected);
    free(source);
    free(expected);
}

static void test_255_arguments_and_no_more(void **state) {
    (void)state;
    char *source = SY_TEST_GENERATE({"class A { m(", 1}, {"p#,", 254}, {"z) { this.m(", 1},
                                    {"p#,", 254}, {"z); } }", 1});
    sy_module *module = sy_test_compile_bytes(SY_LANGUAGE_LOX, source, strlen(source));
    assert_int_equal(sy_bytecode_of(module)->functions[1].arity, 256);
    sy_test_round_trips(module);
    sy_module_free(module);
    free(source);
    source = SY_TEST_GENERATE({"f(", 1}, {"1,", 255}, {"\nz);\nfun f(", 1}, {"p#,", 255},
                              {"\nz) {}", 1});
    refused(source, "2:1: Error at 'z': Can't have more than 255 arguments.\n"
                    "4:1: Error at 'z': Can't have more than 255 parameters.");
    free(source);
}

static void test_an_entry_that_is_one_expression_prints_it(void **state) {
    (void)state;
    static const struct {
        const char *source;
        sy_opcode last;
    } entries[] = {{"1 + 2", SY_OP_PRINT},   {" f(); // why\n", SY_OP_PRINT},
                   {"a = 1", SY_OP_PRINT},   {"1; 2;", SY_OP_POP},
                   {"if (a) 1;", SY_OP_POP}, {"var a = 1;", SY_OP_STORE}};
    for (size_t index = 0; index < SY_COUNT_OF(entries); index++) {
        const char *source = entries[index].source;
        sy_module *module;
        sy_errors errors = {0};
        bool incomplete;
        assert_int_equal(sy_compile_entry(source, strlen(source), &module, &errors, &incomplete),
                         SY_OK);
        const sy_function *script = &sy_bytecode_of(module)->functions[0];
        assert_int_equal(script->code[script->length - 1].opcode, entries[index].last);
        sy_module_free(module);
    }
}

static void test_an_entry_is_incomplete_if_its_first_error_is_its_end(void **state) {
    (void)state;
    static const struct {
        const char *source;
        bool incomplete;
    } entries[] = {{"fun f() {\n", true}, {"1 +", true},     {"[1,", true},
                   {"print \"a\n", true}, {"print 1", true}, {"1 + )", false},
                   {"{ 1 +;", false},     {"}", false},      {"1 @", false}};
    for (size_t index = 0; index < SY_COUNT_OF(entries); index++) {
        const char *source = entries[index].source;
        sy_module *module;
        sy_errors errors = {0};
        bool incomplete;
        assert_int_equal(sy_compile_entry(source, strlen(source), &module, &errors, &incomplete),
                         SY_COMPILE_ERROR);
        assert_int_equal(incomplete, entries[index].incomplete);
        sy_errors_free(&errors);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_globals_and_locals),
        cmocka_unit_test(test_an_assignment_copies_only_a_value_that_is_used),
        cmocka_unit_test(test_a_logical_chain_jumps_once),
        cmocka_unit_test(test_branches_and_loops),
        cmocka_unit_test(test_only_captured_locals_are_closed),
        cmocka_unit_test(test_a_variable_is_captured_once_by_each_function),
        cmocka_unit_test(test_classes),
        cmocka_unit_test(test_columns_point_at_the_operation),
        cmocka_unit_test(test_files_as_editors_save_them),
        cmocka_unit_test(test_stray_bytes_and_open_strings),
        cmocka_unit_test(test_an_error_quotes_little_of_a_long_token),
        cmocka_unit_test(test_255_arguments_and_no_more),
        cmocka_unit_test(test_an_entry_that_is_one_expression_prints_it),
        cmocka_unit_test(test_an_entry_is_incomplete_if_its_first_error_is_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
