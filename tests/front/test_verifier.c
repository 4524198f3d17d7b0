/* What the verifier refuses, and what it derives for the engine. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/modules.h"
#include "vm/stack/bytecode/builtin_table.h"
#include "vm/stack/bytecode/verifier.h"

static sy_module *assembled(const char *source) {
    return sy_test_compile_bytes(SY_LANGUAGE_ASSEMBLY, source, strlen(source));
}

static void refused(const char *source, const char *errors) {
    sy_test_refused(SY_LANGUAGE_ASSEMBLY, source, strlen(source), errors);
}

/* Verifies a main program of the first instruction and then copies of the other. */
static void check_main(uint32_t arity, sy_instruction first, sy_instruction other, uint32_t copies,
                       const char *fault) {
    sy_builder builder;
    sy_errors errors = {0};
    sy_body body = {0};
    assert_true(sy_builder_start(&builder, &errors));
    sy_builder_emit(&builder, &body, first);
    for (; copies > 0; copies--) {
        sy_builder_emit(&builder, &body, other);
    }
    sy_builder_define(&builder, SY_MAIN_FUNCTION, arity, &body);
    assert_int_equal(sy_verify(&builder, sy_report_fault_by_number, &errors), fault == NULL);
    if (fault != NULL) {
        assert_int_equal(errors.count, 1);
        assert_string_equal(strstr(errors.items[0].message, ": ") + 2, fault);
    }
    sy_builder_finish(&builder, SY_INVALID_BYTECODE, NULL, &errors);
    sy_errors_free(&errors);
}

static const sy_instruction halt = {.opcode = SY_OP_HALT};

static void check_unreachable(sy_instruction instruction, const char *fault) {
    check_main(0, halt, instruction, 1, fault);
}

static void test_operands_are_checked_even_in_unreachable_code(void **state) {
    (void)state;
    static const struct {
        uint8_t opcode;
        uint8_t argument_count;
        uint32_t operand;
        const char *fault;
    } cases[] = {
        {0xFF, 0, 0, "0xFF is not an opcode."},
        {SY_OP_POP, 0, 0, NULL},
        {SY_OP_POP, 1, 0, "POP takes no argument count."},
        {SY_OP_LOADCONST, 0, 0, "LOADCONST names constant 0, but there are 0."},
        {SY_OP_LOAD, 0, 0, "LOAD names name 0, but there are 0."},
        {SY_OP_INVOKE, 1, 0, "INVOKE names name 0, but there are 0."},
        {SY_OP_STORE_UPVALUE, 0, 0, "STORE_UPVALUE names upvalue 0, but there are 0."},
        {SY_OP_JUMP, 0, 2, NULL},
        {SY_OP_JUMP, 0, 3, "JUMP names instruction 3, but there are 2."},
        {SY_OP_CALL, 0, 0, "CALL cannot name the main program."},
        {SY_OP_CLOSURE, 0, 0, "CLOSURE cannot name the main program."},
        {SY_OP_CALL, 0, 1, "CALL names function 1, but there is 1."},
        {SY_OP_LOAD_LOCAL, 0, SY_MAXIMUM_SLOTS - 1, NULL},
        {SY_OP_LOAD_LOCAL, 0, SY_MAXIMUM_SLOTS, "A function may have at most 4194304 locals."},
        {SY_OP_CLOSE_UPVALUES, 0, UINT32_MAX, "A function may have at most 4194304 locals."},
        {SY_OP_BUILD_STACK, 0, SY_MAXIMUM_SLOTS, NULL},
        {SY_OP_BUILD_STACK, 0, SY_MAXIMUM_SLOTS + 1,
         "An instruction may collect at most 4194304 values."},
        {SY_OP_CALL_BUILTIN, 3, SY_BUILTIN_slice, NULL},
        {SY_OP_CALL_BUILTIN, 4, SY_BUILTIN_slice, "slice takes 2 to 3 arguments, not 4."},
        {SY_OP_CALL_BUILTIN, 0, SY_BUILTIN_len, "len takes 1 argument, not 0."},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        sy_instruction instruction = {.opcode = cases[index].opcode,
                                      .argument_count = cases[index].argument_count,
                                      .operand = cases[index].operand};
        check_unreachable(instruction, cases[index].fault);
    }
    char fault[64];
    snprintf(fault, sizeof fault, "CALL_BUILTIN names builtin %d, but there are %d.",
             SY_BUILTIN_COUNT, SY_BUILTIN_COUNT);
    check_unreachable((sy_instruction){.opcode = SY_OP_CALL_BUILTIN, .operand = SY_BUILTIN_COUNT},
                      fault);
}

static void test_depths(void **state) {
    (void)state;
    static const uint32_t depths[] = {0, 1, 2, 1, 1, SY_UNREACHABLE, 1, 2};
    sy_module *module = assembled("ICONST 1\nDUP\nJUMP_IF end\nNEG\nJUMP end\nPOP\nend: DUP");
    assert_false(sy_bytecode_of(module)->functions[0].variable_depth);
    assert_memory_equal(sy_bytecode_of(module)->functions[0].depths, depths, sizeof depths);
    sy_module_free(module);
}

static void test_underflow_counts_arguments(void **state) {
    (void)state;
    refused("ICONST 1\nCALL f\n.func f 2\nRET\n.end",
            "2:1: Stack underflow: CALL needs 2 values, but the stack has 1.\n"
            "4:1: Stack underflow: RET needs 1 value, but the stack has 0.");
    refused("PUSH_NIL\nCALL_VALUE 1\nBUILD_VECTOR 2\nPRINT",
            "2:1: Stack underflow: CALL_VALUE needs 2 values, but the stack has 1.\n"
            "3:1: Stack underflow: BUILD_VECTOR needs 2 values, but the stack has 1.");
}

static void test_differing_depths_leave_underflow_to_run_time(void **state) {
    (void)state;
    static const char *const sources[] = {
        "top: ICONST 1\nLOAD c\nJUMP_IF top\nPOP\nPOP\nPOP\nHALT\nHALT",
        "top: LOAD c\nJUMP_IF end\nPOP\nJUMP top\nend: HALT\nHALT",
        "LOAD c\nJUMP_IF on\nICONST 1\non: POP\nHALT\nHALT",
        "top: BUILD_STACK 4194304\nLOAD c\nJUMP_IF top\nHALT\nHALT",
    };
    for (size_t index = 0; index < SY_COUNT_OF(sources); index++) {
        sy_module *module = assembled(sources[index]);
        const sy_function *program = &sy_bytecode_of(module)->functions[0];
        assert_true(program->variable_depth);
        for (uint32_t at = 0; at <= program->length; at++) {
            assert_int_equal(program->depths[at] == SY_UNREACHABLE, at >= program->length - 1);
        }
        sy_module_free(module);
    }
}

static void test_many_large_pops_do_not_wrap_the_depth(void **state) {
    (void)state;
    char *source = SY_TEST_GENERATE({"BUILD_STACK 4194304\n", 2000});
    sy_module *module;
    sy_errors errors = {0};
    assert_int_equal(sy_compile(SY_LANGUAGE_ASSEMBLY, source, strlen(source), &module, &errors),
                     SY_COMPILE_ERROR);
    assert_int_equal(errors.count + errors.omitted, 2000);
    sy_errors_free(&errors);
    free(source);
}

static void test_deepest_stack(void **state) {
    (void)state;
    for (uint32_t depth = SY_MAXIMUM_SLOTS; depth <= SY_MAXIMUM_SLOTS + 1; depth++) {
        sy_builder builder;
        sy_errors errors = {0};
        sy_body body = {0};
        assert_true(sy_builder_start(&builder, &errors));
        for (uint32_t index = 0; index < depth; index++) {
            sy_builder_emit(&builder, &body, (sy_instruction){.opcode = SY_OP_PUSH_NIL});
        }
        sy_builder_define(&builder, SY_MAIN_FUNCTION, 0, &body);
        assert_int_equal(sy_verify(&builder, sy_report_fault_by_number, &errors),
                         depth == SY_MAXIMUM_SLOTS);
        sy_builder_finish(&builder, SY_INVALID_BYTECODE, NULL, &errors);
        sy_errors_free(&errors);
    }
}

static void test_locals_cover_arguments_operands_and_captures(void **state) {
    (void)state;
    sy_module *module =
        assembled("HALT\nCLOSURE f\n.func f 3\n.capture local 8\nLOAD_LOCAL 1\n.end\n"
                  ".func g 1\nCLOSE_UPVALUES 4\n.end");
    assert_int_equal(sy_bytecode_of(module)->functions[0].local_count, 9);
    assert_int_equal(sy_bytecode_of(module)->functions[1].local_count, 3);
    assert_int_equal(sy_bytecode_of(module)->functions[2].local_count, 5);
    sy_module_free(module);
}

static void test_captures_must_agree_with_the_code_around_them(void **state) {
    (void)state;
    refused("CLOSURE f\nCALL f\n.func f 0\n.capture upvalue 0\nLOAD_UPVALUE 1\nCLOSURE f\n.end",
            "1:1: The closure captures upvalue 0, but the code that makes it has 0 upvalues.\n"
            "2:1: CALL cannot reach a function that captures variables; "
            "use CLOSURE and CALL_VALUE.\n"
            "5:1: LOAD_UPVALUE names upvalue 1, but there is 1.");
}

static void test_the_main_program_takes_no_arguments(void **state) {
    (void)state;
    check_main(1, halt, halt, 0, "The main program takes no arguments and captures nothing.");
}

static void test_longest_function_whose_depth_varies(void **state) {
    (void)state;
    sy_instruction push = {.opcode = SY_OP_ICONST};
    sy_instruction jump_to_start = {.opcode = SY_OP_JUMP};
    check_main(0, push, jump_to_start, SY_MAXIMUM_SLOTS - 1, NULL);
    check_main(0, push, jump_to_start, SY_MAXIMUM_SLOTS,
               "A function whose stack depth varies may have at most 4194304 instructions.");
}

static void test_only_a_method_has_an_arity_of_256(void **state) {
    (void)state;
    sy_module_free(assembled("CLOSURE f\nHALT\nCALL g\n.func f 256\n.end\n.func g 255\n.end"));
    refused("HALT\nCALL f\n.func f 256\n.end", "2:1: CALL can pass at most 255 arguments.");
}

/* Of a module whose first function after the main program has all the captures. */
static bool verifies(uint32_t functions, uint32_t captures) {
    sy_builder builder;
    sy_errors errors = {0};
    sy_body body = {0};
    assert_true(sy_builder_start(&builder, &errors));
    uint32_t name = sy_builder_name(&builder, (sy_text){"f", 1});
    while (builder.module->function_count < functions) {
        sy_builder_declare(&builder, name);
    }
    while (body.capture_count < captures) {
        sy_builder_capture(&builder, &body, (sy_capture){0});
    }
    sy_builder_define(&builder, 1, 0, &body);
    bool valid = sy_verify(&builder, sy_report_fault_by_number, &errors);
    sy_builder_finish(&builder, SY_INVALID_BYTECODE, NULL, &errors);
    sy_errors_free(&errors);
    return valid;
}

static void test_totals_on_both_sides_of_their_limits(void **state) {
    (void)state;
    assert_true(verifies(SY_MAXIMUM_FUNCTIONS, SY_MAXIMUM_CAPTURES));
    assert_false(verifies(SY_MAXIMUM_FUNCTIONS + 1, 0));
    assert_false(verifies(2, SY_MAXIMUM_CAPTURES + 1));
    check_main(0, halt, halt, SY_MAXIMUM_INSTRUCTIONS - 1, NULL);
    check_main(
        0, halt, halt, SY_MAXIMUM_INSTRUCTIONS,
        "A module may have at most 8388608 instructions, 1048576 functions and 1048576 captures.");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_operands_are_checked_even_in_unreachable_code),
        cmocka_unit_test(test_depths),
        cmocka_unit_test(test_underflow_counts_arguments),
        cmocka_unit_test(test_differing_depths_leave_underflow_to_run_time),
        cmocka_unit_test(test_many_large_pops_do_not_wrap_the_depth),
        cmocka_unit_test(test_deepest_stack),
        cmocka_unit_test(test_locals_cover_arguments_operands_and_captures),
        cmocka_unit_test(test_captures_must_agree_with_the_code_around_them),
        cmocka_unit_test(test_the_main_program_takes_no_arguments),
        cmocka_unit_test(test_longest_function_whose_depth_varies),
        cmocka_unit_test(test_only_a_method_has_an_arity_of_256),
        cmocka_unit_test(test_totals_on_both_sides_of_their_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
