/* Code that no compiler would write: odd corners of the lowering, and modules made to blow it up.
 */
#include <stdlib.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/modules.h"
#include "vm/stack/engine.h"
#include "vm/stack/exec/vm.h"
#include "vm/stack/lower/flow.h"

#define READS_UPVALUE ".func get 0\n.capture local 0\nLOAD_UPVALUE 0\nRET\n.end\n"
/* This code leaves values in the registers that the next call will use. */
#define DIRTIES_REGISTERS \
    "CALL dirty\nPOP\n.func dirty 0\nTRUE\nSTORE_LOCAL 0\nTRUE\nSTORE_LOCAL 1\nTRUE\nRET\n.end\n"

static void test_odd_corners(void **state) {
    (void)state;
    static const char *const programs[][2] = {
        /* Locals start nil on every path: round a store, in from behind, and through a capture. */
        {DIRTIES_REGISTERS
         "CALL f\n.func f 0\nTRUE\nJUMP_IF a\nTRUE\nSTORE_LOCAL 0\na: LOAD_LOCAL 0\nPRINT\n.end",
         "nil"},
        {DIRTIES_REGISTERS
         "CALL f\n.func f 0\nTRUE\nJUMP_IF b\nTRUE\nSTORE_LOCAL 0\na: LOAD_LOCAL 0\nPRINT\n"
         "HALT\nb: JUMP a\n.end",
         "nil"},
        {DIRTIES_REGISTERS
         "CALL f\nCALL_VALUE 0\nPRINT\n.func f 0\nCLOSURE get\nRET\n.end\n" READS_UPVALUE,
         "nil"},
        /* A captured variable is no slot of the stack, so popping cannot free it. */
        {"ICONST 1\nDUP\nSTORE_LOCAL 0\nCLOSURE get\nSTORE g\nPOP\nCLOSE_UPVALUES 0\nICONST 2\n"
         "STORE_LOCAL 0\nICONST 3\nLOAD g\nCALL_VALUE 0\nPRINT\n" READS_UPVALUE,
         "1"},
        /* A store that a jump passes defines nothing. */
        {"TRUE\nJUMP_IF a\nNIL\nSTORE x\na: LOAD x\nPOP", "! Undefined variable 'x'."},
        {"TRUE\nJUMP_IF a\nNIL\nSTORE x\na: NIL\nNOT\nASSIGN x", "! Undefined variable 'x'."},
        /* A global's only store may run twice. */
        {"LOAD abs\na: STORE g\nCALL f\nPRINT\nLOAD str\nLOAD_LOCAL 0\nTRUE\nSTORE_LOCAL "
         "0\nJUMP_IF_NOT a\n"
         ".func f 0\nLOAD g\nICONST -1\nCALL_VALUE 1\nRET\n.end",
         "1\n-1"},
        /* Jumps into the middle of what looks like `and`. */
        {"ICONST 1\nNIL\nJUMP a\nb: DUP\na: JUMP_IF_NOT c\nPOP\nNIL\nc: JUMP_IF d\nHALT\n"
         "d: ICONST 2\nPRINT\nNIL\nLOAD_LOCAL 0\nJUMP_IF b",
         "2"},
        {"NIL\nDUP\nJUMP_IF_NOT a\nDUP\nJUMP_IF c\na: POP\nICONST 1\nDUP\nPRINT\nc: JUMP_IF d\nd:",
         "1"},
        /* A callee's underflow does not reach what its caller has spilled. */
        {"ICONST 1\nICONST 2\nTRUE\nJUMP_IF a\nNIL\na: CALL f\n"
         ".func f 0\nICONST 3\nICONST 4\nICONST 5\nb: PRINT\nJUMP b\n.end",
         "5\n4\n3\n! Stack underflow: PRINT needs 1 value, but the stack has 0."},
        {"NIL\nTRUE\nJUMP_IF a\nNIL\na: NIL\nTUCK2",
         "! Stack underflow: TUCK2 needs 3 values, but the stack has 2."},
        /* A collection spares a local that only the stack still reads, or only a closure. */
        {"NIL\nDUP\nDUP\nJUMP_IF a\nPOP\nPOP\nBUILD_COLLECTION 0\nSTORE_LOCAL 0\nLOAD_LOCAL "
         "0\nNIL\n"
         "a: POP\nBUILD_STACK 0\nPOP\nPRINT",
         "[]"},
        {"NIL\nDUP\nJUMP_IF a\nPOP\nBUILD_COLLECTION 0\nSTORE_LOCAL 0\nCLOSURE get\n"
         "a: BUILD_STACK 0\nPOP\nCALL_VALUE 0\nPRINT\n" READS_UPVALUE,
         "[]"},
        {"CLASS A\nCLOSURE m\nMETHOD m\nCLASS B\nSWAP\nINHERIT\nCLASS C\nSWAP\nPRINT\nPRINT\n"
         ".func m 1\n.end",
         "B\nC"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(programs); index++) {
        sy_expect(SY_AS_ASSEMBLY, programs[index][0], programs[index][1]);
    }
}

/* Runs the source, which it frees, and holds the steps made to a multiple of its instructions. The
 * modules are large enough that any quadratic pass over one would take many minutes. */
static void check_linear(char *source, sy_status status) {
    sy_module *module = sy_test_compile(SY_LANGUAGE_ASSEMBLY, source);
    for (int optimize = 0; optimize < 2; optimize++) {
        sy_options options = sy_default_options();
        options.optimize = optimize;
        options.limits.instructions = 100000;
        sy_vm *vm = sy_vm_create(&options, sy_statics_needed(sy_bytecode_of(module)), false);
        sy_result result;
        sy_stack_run_in(vm, module, &result);
        assert_int_equal(result.status, status);
        assert_in_range(vm->newest_unit->routines[SY_MAIN_FUNCTION].step_count, 1,
                        2 * sy_bytecode_of(module)->functions[SY_MAIN_FUNCTION].length + 100);
        sy_result_free(&result);
        sy_vm_free(vm);
    }
    sy_module_free(module);
    free(source);
}

static void test_huge_builds_where_depth_varies(void **state) {
    (void)state;
    check_linear(
        SY_TEST_GENERATE({"TRUE\nJUMP_IF a\nNIL\na:\n", 1}, {"BUILD_COLLECTION 4000000\n", 100000}),
        SY_RUNTIME_ERROR);
}

static void test_many_closures_with_many_captures(void **state) {
    (void)state;
    check_linear(SY_TEST_GENERATE({"CLOSURE f\nPOP\n", 100000}, {".func f 0\n", 1},
                                  {".capture local #\n", 100000}, {".end\n", 1}),
                 SY_INSTRUCTION_LIMIT);
}

static void test_stores_calls_and_labels_over_a_deep_stack(void **state) {
    (void)state;
    check_linear(SY_TEST_GENERATE({"LOAD_LOCAL 0\n", 80000},
                                  {"l#: CALL f\nSTORE_LOCAL 0\nNIL\nJZ l#\n", 60000},
                                  {".func f 0\n.end\n", 1}),
                 SY_INSTRUCTION_LIMIT);
}

static void test_long_chains_of_jumps_and_tests(void **state) {
    (void)state;
    check_linear(SY_TEST_GENERATE({"NIL\nJZ a\n", 100000}, {"a:\n", 1}, {"JUMP l#\nl#:\n", 100000}),
                 SY_INSTRUCTION_LIMIT);
    check_linear(SY_TEST_GENERATE({"TRUE\n", 1}, {"DUP\nJUMP_IF a\nPOP\nNIL\n", 80000}, {"a:\n", 1},
                                  {"NOT\n", 200000}, {"JUMP_IF a2\na2:\n", 1}),
                 SY_INSTRUCTION_LIMIT);
}

static void test_many_jumps_back_to_one_long_test(void **state) {
    (void)state;
    check_linear(SY_TEST_GENERATE({"ICONST 1\na: NEG\nNEG\nNEG\nNEG\nDUP\nJZ a\n", 1},
                                  {"DUP\nJZ l#\nJUMP a\nl#:\n", 100000}),
                 SY_INSTRUCTION_LIMIT);
}

/* Returns the bytes that the main function takes at the end of its lowering. */
static size_t lowered_bytes(const sy_module *module) {
    sy_options options = sy_default_options();
    options.optimize = false;
    sy_vm *vm = sy_vm_create(&options, sy_statics_needed(sy_bytecode_of(module)), false);
    sy_result result;
    sy_stack_run_in(vm, module, &result);
    sy_routine main = vm->newest_unit->routines[SY_MAIN_FUNCTION];
    size_t set_bytes = main.root_words * sizeof(uint64_t);
    sy_result_free(&result);
    sy_vm_free(vm);
    return main.step_count * (sizeof(sy_step) + sizeof(sy_step_origin) + set_bytes) +
           sy_bytecode_of(module)->functions[SY_MAIN_FUNCTION].length *
               (sizeof(sy_instruction) + sizeof(uint32_t) + sizeof(sy_flow_point) + set_bytes);
}

/* Lox has at most an instruction a byte. A file has one in three bytes, which makes two steps
 * where the depth varies. */
static void test_the_densest_code_fits_what_the_server_reserves(void **state) {
    (void)state;
    char *source = SY_TEST_GENERATE({"a", 1}, {"+a", 10000}, {";", 1});
    sy_module *module = sy_test_compile(SY_LANGUAGE_LOX, source);
    assert_in_range(lowered_bytes(module) / strlen(source),
                    sy_language_describe(SY_LANGUAGE_LOX)->memory.per_source_byte / 2,
                    sy_language_describe(SY_LANGUAGE_LOX)->memory.per_source_byte);
    sy_module_free(module);
    free(source);

    source = SY_TEST_GENERATE({"TRUE\nJZ a\nNIL\na:\n", 1}, {"ADD\n", 10000});
    module = sy_test_compile(SY_LANGUAGE_ASSEMBLY, source);
    size_t length = 0;
    free(sy_module_encode(module, &length));
    assert_in_range(lowered_bytes(module) / length,
                    sy_language_describe(SY_LANGUAGE_BYTECODE)->memory.per_source_byte / 2,
                    sy_language_describe(SY_LANGUAGE_BYTECODE)->memory.per_source_byte);
    sy_module_free(module);
    free(source);
}

/* Caches trust that a method has a receiver, and that a class in use keeps its methods. */
static void test_class_instructions_check_their_operands(void **state) {
    (void)state;
    static const char *const programs[][2] = {
        {"ICONST 1\nCLOSURE m\nMETHOD m", "METHOD needs a class, not int."},
        {"CLASS A\nICONST 1\nMETHOD m",
         "METHOD needs a closure with an argument for the receiver."},
        {"CLASS A\nCLOSURE bare\nMETHOD m",
         "METHOD needs a closure with an argument for the receiver."},
        {"NIL\nCLASS A\nINHERIT", "INHERIT needs a class, not nil."},
        {"CLASS A\nCLOSURE m\nMETHOD m\nCLASS B\nINHERIT",
         "INHERIT must come before the class has methods."},
        {"CLASS A\nDUP\nCALL_VALUE 0\nPOP\nCLOSURE m\nMETHOD m",
         "METHOD can't change class A, which is already in use."},
        {"CLASS A\nDUP\nCALL_VALUE 0\nPOP\nCLASS B\nINHERIT",
         "INHERIT can't change class A, which is already in use."},
        {"CLASS A\nCLOSURE m\nMETHOD m\nNIL\nOVER\nINVOKE_SUPER m 0\nPOP\nCLOSURE m\nMETHOD m",
         "METHOD can't change class A, which is already in use."},
    };
    for (size_t index = 0; index < SY_COUNT_OF(programs); index++) {
        sy_expect(SY_AS_ASSEMBLY,
                  sy_test_format("%s\n.func m 1\n.end\n.func bare 0\n.end", programs[index][0]),
                  sy_test_format("! %s", programs[index][1]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_odd_corners),
        cmocka_unit_test(test_huge_builds_where_depth_varies),
        cmocka_unit_test(test_many_closures_with_many_captures),
        cmocka_unit_test(test_stores_calls_and_labels_over_a_deep_stack),
        cmocka_unit_test(test_long_chains_of_jumps_and_tests),
        cmocka_unit_test(test_many_jumps_back_to_one_long_test),
        cmocka_unit_test(test_the_densest_code_fits_what_the_server_reserves),
        cmocka_unit_test(test_class_instructions_check_their_operands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
