/* What assembly turns into, and what is said when it is wrong. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/modules.h"
#include "vm/stack/asm/spelling.h"
#include "vm/stack/bytecode/module.h"

static void assembles(const char *source, const char *listing) {
    sy_test_listing(SY_LANGUAGE_ASSEMBLY, source, listing);
}

static void refused(const char *source, const char *errors) {
    sy_test_refused(SY_LANGUAGE_ASSEMBLY, source, strlen(source), errors);
}

static void test_spellings(void **state) {
    (void)state;
    assembles("op_iconst 1\nPush_Int +2\nOP_IADD\n\tjz\tend ; why\nend:",
              "ICONST 1 / ICONST 2 / IADD / JUMPIFZERO L1 / L1:");
    assembles("a: b : 1: PUSH nil\nCALL_BUILTIN len, 1\njump_if_zero 1",
              "L1: / PUSH_NIL / CALL_BUILTIN len 1 / JUMPIFZERO L1");
    assembles("ICONST\xC2\xA0"
              "1\nSTORE größe.$1",
              "ICONST 1 / STORE größe.$1");
}

static void test_every_spelling_finds_its_own_row(void **state) {
    (void)state;
    sy_mnemonic_cache cache = {0};
    for (size_t row = 0; row < sy_mnemonic_count; row++) {
        const char *name = sy_mnemonics[row].name;
        assert_ptr_equal(sy_mnemonic_find(&cache, (sy_text){name, strlen(name)}),
                         &sy_mnemonics[row]);
    }
}

static void test_files_as_editors_save_them(void **state) {
    (void)state;
    static const char *const sources[] = {"\357\273\277ICONST 1\r\n\r\n  PRNT\r\n",
                                          "ICONST 1\r\r  PRNT", "ICONST 1 ;\n;\n  PRNT;"};
    for (size_t index = 0; index < SY_COUNT_OF(sources); index++) {
        refused(sources[index], "3:3: Unknown instruction 'PRNT'. Did you mean 'PRINT'?");
    }
    refused("\xFF\xFEH", "1:1: The source is saved as UTF-16. Save it as UTF-8.");
    refused("\177SYB\1", "1:1: This is a compiled module, not source. Run it as bytecode.");
}

static void test_ints_on_both_sides_of_each_width(void **state) {
    (void)state;
    static const char source[] = "ICONST 2147483647\nICONST -2147483648\nICONST 2147483648\n"
                                 "ICONST -2147483649\nICONST 0xFFFFFFFFFFFFFFFF";
    static const uint8_t opcodes[] = {SY_OP_ICONST, SY_OP_ICONST, SY_OP_LOADCONST, SY_OP_LOADCONST,
                                      SY_OP_ICONST};
    sy_module *module = sy_test_compile_bytes(SY_LANGUAGE_ASSEMBLY, source, strlen(source));
    for (size_t index = 0; index < sizeof opcodes; index++) {
        assert_int_equal(sy_bytecode_of(module)->functions[0].code[index].opcode, opcodes[index]);
    }
    sy_module_free(module);
    assembles("ICONST -0x8000000000000000\nICONST 9223372036854775807",
              "ICONST -9223372036854775808 / ICONST 9223372036854775807");
    refused("ICONST 9223372036854775808\nICONST 0x10000000000000000\nICONST 1.5",
            "1:8: ICONST needs an int that fits in 64 bits, not '9223372036854775808'.\n"
            "2:8: ICONST needs an int that fits in 64 bits, not '0x10000000000000000'.\n"
            "3:8: ICONST needs an int, not '1.5'.");
}

static void test_floats_stay_floats(void **state) {
    (void)state;
    assembles("PUSH_FLOAT 2\nPUSH_FLOAT -0\nLOADCONST .5\nPUSH -inf\nPUSH NaN\nPUSH 1e20",
              "LOADCONST 2.0 / LOADCONST -0.0 / LOADCONST 0.5 / LOADCONST -inf / LOADCONST nan / "
              "LOADCONST 100000000000000000000.0");
    refused("PUSH_FLOAT 1e999", "1:12: PUSH_FLOAT needs a number, not '1e999'.");
}

static void test_strings(void **state) {
    (void)state;
    assembles("LOADCONST \"\\0\\t;:\\377\\u20ac\\U0001F600\\e'\"\nPUSH_STRING ''",
              "LOADCONST \"\\x00\\t;:\\xff€😀\\x1b'\" / LOADCONST \"\"");
    refused("LOADCONST \"é\\q\"\nLOADCONST \"\\x4\"\nLOADCONST \"open\\\"\nPUSH_STRING 0",
            "1:13: Invalid escape '\\q'. For a backslash, write two.\n"
            "2:12: Invalid escape '\\x4'. For a backslash, write two.\n"
            "3:11: Unterminated string.\n"
            "4:13: PUSH_STRING needs a string in quotes, not '0'.");
}

static void test_constant_table_starts_with_declared_entries(void **state) {
    (void)state;
    assembles("LOADCONST \"literal\"\nLOADCONST 0\nLOADCONST 1\nLOADCONST 2\nLOADCONST 3\n"
              ".const \"a\"\n.const \"a\"\n.const 5",
              ".const 5 ; 0 / LOADCONST \"literal\" / LOADCONST \"a\" / LOADCONST \"a\" / "
              "LOADCONST 0 / LOADCONST \"literal\"");
    refused(
        ".const 1\nLOADCONST 1",
        "2:11: There is no constant 1: the table has 1. To push the number itself, use ICONST.");
}

static void test_labels_belong_to_their_function(void **state) {
    (void)state;
    assembles("JUMP x\n.func f 0\nx: JUMP x\n.end\nHALT\nx:",
              "JUMP L1 / HALT / L1: / .func f 0 / L1: / JUMP L1 / .end");
    refused("outer:\nJUMP inner\n.func f 0\ninner: JUMP outer\n.end",
            "2:6: Undefined label 'inner'. A jump cannot enter or leave a function.\n"
            "4:13: Undefined label 'outer'. A jump cannot enter or leave a function.");
    refused(".func f 0\nJUMP later\n.end\nlater: JUMP f\nCALL later",
            "2:6: Undefined label 'later'. A jump cannot enter or leave a function.\n"
            "4:13: Undefined label 'f'. For the function, use CALL.\n"
            "5:6: Undefined function 'later'. That is a label; a function starts with .func.");
    refused("loop:\n loop: JUMP Loop\na-b:",
            "2:2: Label 'loop' is already defined on line 1.\n"
            "2:13: Undefined label 'Loop'. Did you mean 'loop'?\n"
            "3:1: 'a-b' cannot be a label: use letters, digits, '_', '.' and '$'.");
}

static void test_misplaced_directives(void **state) {
    (void)state;
    refused(".end\n.capture local 0\n.func f 0\n.func f\n.end\n.fnuc g 0\n.func g 257",
            "1:1: This .end has no .func.\n"
            "2:1: .capture belongs between .func and .end.\n"
            "4:1: Functions do not nest: the .func on line 3 needs its .end.\n"
            "4:7: Function 'f' is already defined on line 3.\n"
            "4:8: .func needs an arity.\n"
            "6:1: Unknown directive '.fnuc'. Did you mean '.func'?\n"
            "7:1: This .func has no .end.\n"
            "7:9: .func needs an arity from 0 to 256, not '257'.");
}

static void test_hints(void **state) {
    (void)state;
    refused("CALL sqrt\nCALL_BUILTIN readline 0\nSTORE 0\n// note\nDUP 2\nICONST 1 / PRINT",
            "1:6: Undefined function 'sqrt'. For the builtin, use CALL_BUILTIN.\n"
            "2:14: Unknown builtin 'readline'. Did you mean 'readLine'?\n"
            "3:7: STORE needs a global's name. For a numbered local, use STORE_LOCAL.\n"
            "4:1: Unknown instruction '//'. A comment starts with ';'.\n"
            "5:5: Unexpected '2': DUP takes nothing more.\n"
            "6:10: Unexpected '/': ICONST takes nothing more. Write one instruction a line, and "
            "start a comment with ';'.");
    refused("JUMP \"a\"\n.numbers real\n.func f 0\n.capture 1\n.end",
            "1:6: JUMP needs a label, not '\"a\"'.\n"
            "2:10: .numbers needs 'int' or 'float', not 'real'.\n"
            "4:10: .capture needs 'local' or 'upvalue', not '1'.");
    refused("CALL_BUILTIN print 1", "1:14: Unknown builtin 'print'. Use the instruction PRINT.");
}

static void test_a_faulty_line_causes_no_false_underflow(void **state) {
    (void)state;
    refused("ICONST x\nPRINT\nPRINT", "1:8: ICONST needs an int, not 'x'.");
    refused("JUMP b\na: PRINT\nHALT\nb: ICONST\nJUMP a", "4:10: ICONST needs an int.");
    refused("POP\nICONST", "1:1: Stack underflow: POP needs 1 value, but the stack has 0.\n"
                           "2:7: ICONST needs an int.");
    refused("CALL f\nPRINT\n.func f\n.end", "3:8: .func needs an arity.");
    refused("CALL f\n.func f 300\n.end", "2:9: .func needs an arity from 0 to 256, not '300'.");
}

static void test_compile_errors_ignore_line_directives(void **state) {
    (void)state;
    refused(".line 90\n  POP @4", "2:3: Stack underflow: POP needs 1 value, but the stack has 0.");
}

static void test_positions(void **state) {
    (void)state;
    static const char source[] =
        " HALT\nHALT @5\n.line 9\nHALT\nHALT @3\nHALT @7:8\n.line 4294967295 0\nHALT";
    static const uint32_t places[][2] = {{1, 2}, {2, 5}, {9, 1}, {9, 3}, {7, 8}, {UINT32_MAX, 0}};
    sy_module *module = sy_test_compile_bytes(SY_LANGUAGE_ASSEMBLY, source, strlen(source));
    for (size_t index = 0; index < SY_COUNT_OF(places); index++) {
        assert_int_equal(sy_bytecode_of(module)->functions[0].code[index].line, places[index][0]);
        assert_int_equal(sy_bytecode_of(module)->functions[0].code[index].column, places[index][1]);
    }
    sy_test_round_trips(module);
    sy_module_free(module);
}

static void test_the_errors_kept_are_the_first_in_the_file(void **state) {
    (void)state;
    char *source = SY_TEST_GENERATE({"JUMP missing#\nBAD\n", 5000});
    sy_module *module;
    sy_errors errors = {0};
    assert_int_equal(sy_compile(SY_LANGUAGE_ASSEMBLY, source, strlen(source), &module, &errors),
                     SY_COMPILE_ERROR);
    assert_int_equal(errors.count, SY_MAXIMUM_ERRORS);
    assert_int_equal(errors.omitted, 10000 - SY_MAXIMUM_ERRORS);
    for (size_t index = 0; index < errors.count; index++) {
        assert_int_equal(errors.items[index].line, index + 1);
    }
    sy_errors_free(&errors);
    free(source);
}

static void test_listing_keeps_identifiers_apart(void **state) {
    (void)state;
    assembles(".func a 0 \"f\"\n.end\n.func b 0 \"f\"\n.end\n.func f$2 0\n.end\n"
              ".func c 0 \"\"\nCALL b\nSTORE \"1 x\"\n.end",
              ".func f 0 / .end / .func f$7 0 \"f\" / .end / .func f$2 0 / .end / "
              ".func function$4 0 \"\" / CALL f$7 / STORE \"1 x\" / .end");
}

static void test_listing_writes_a_long_string_once(void **state) {
    (void)state;
    static const sy_test_piece strings[] = {{"x", 100000}, {"\\1", 60}};
    for (size_t index = 0; index < SY_COUNT_OF(strings); index++) {
        char *source = SY_TEST_GENERATE({".const \"", 1}, strings[index], {"\"\n", 1},
                                        {"LOADCONST 0\n", 1000});
        sy_module *module = sy_test_compile_bytes(SY_LANGUAGE_ASSEMBLY, source, strlen(source));
        sy_listing listing;
        assert_int_equal(sy_module_disassemble(module, &listing), SY_OK);
        assert_in_range(listing.length, strings[index].count, strings[index].count + 50000);
        sy_test_round_trips(module);
        sy_listing_free(&listing);
        sy_module_free(module);
        free(source);
    }
}

static void test_listing_maps_its_lines_to_the_source(void **state) {
    (void)state;
    static const char source[] = "\nprint 1;\n\nprint 2;";
    static const uint32_t lines[] = {0, 0, 2, 2, 0, 4, 4};
    sy_module *module = sy_test_compile_bytes(SY_LANGUAGE_LOX, source, strlen(source));
    sy_listing listing;
    assert_int_equal(sy_module_disassemble(module, &listing), SY_OK);
    assert_int_equal(listing.line_count, SY_COUNT_OF(lines));
    assert_memory_equal(listing.source_lines, lines, sizeof lines);
    assert_int_equal(strlen(listing.text), listing.length);
    sy_listing_free(&listing);
    sy_module_free(module);
}

static void test_an_error_quotes_little_of_a_long_token(void **state) {
    (void)state;
    char *source = SY_TEST_GENERATE({"JUMP x", 1}, {"é", 32768});
    char *expected = SY_TEST_GENERATE({"1:6: Undefined label 'x", 1}, {"é", 48}, {"...'.", 1});
    refused(source, expected);
    free(source);
    free(expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_spellings),
        cmocka_unit_test(test_every_spelling_finds_its_own_row),
        cmocka_unit_test(test_files_as_editors_save_them),
        cmocka_unit_test(test_ints_on_both_sides_of_each_width),
        cmocka_unit_test(test_floats_stay_floats),
        cmocka_unit_test(test_strings),
        cmocka_unit_test(test_constant_table_starts_with_declared_entries),
        cmocka_unit_test(test_labels_belong_to_their_function),
        cmocka_unit_test(test_misplaced_directives),
        cmocka_unit_test(test_hints),
        cmocka_unit_test(test_a_faulty_line_causes_no_false_underflow),
        cmocka_unit_test(test_compile_errors_ignore_line_directives),
        cmocka_unit_test(test_positions),
        cmocka_unit_test(test_the_errors_kept_are_the_first_in_the_file),
        cmocka_unit_test(test_listing_keeps_identifiers_apart),
        cmocka_unit_test(test_listing_writes_a_long_string_once),
        cmocka_unit_test(test_listing_maps_its_lines_to_the_source),
        cmocka_unit_test(test_an_error_quotes_little_of_a_long_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
