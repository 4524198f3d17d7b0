/* Loading .syb files, whole and damaged. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/modules.h"
#include "tests/support/run.h"
#include "vm/stack/bytecode/module.h"
#include "vm/stack/bytecode/writer.h"
#include "vm/support/hash.h"

#define HEADER "\177SYB\1\0\0\0"
#define LARGEST "\xFF\xFF\xFF\xFF\x0F"
#define REFUSED(bytes, error) \
    sy_test_refused(SY_LANGUAGE_BYTECODE, bytes, sizeof(bytes) - 1, "0:0: Invalid " error)
#define LOADED(bytes) sy_test_compile_bytes(SY_LANGUAGE_BYTECODE, bytes, sizeof(bytes) - 1)

/* A file with every kind of constant and operand. */
static char *sample_file(size_t *length) {
    static const char source[] =
        "ICONST -70000\nPUSH 5000000000\nPUSH 2.5\nPUSH \"text\"\nBUILD_COLLECTION 4\n"
        "top: CALL_BUILTIN len 1\nCALL f\nDUP\nJUMP_IF top\nINVOKE m 0\nCALL_VALUE 0\nSTORE x\n"
        ".func f 1\nCLOSURE g\nRET\n.end\n"
        ".func g 0\n.capture local 0\nLOAD_UPVALUE 0\nSTORE_LOCAL 2\nCLOSURE h\n.end\n"
        ".func h 0\n.capture upvalue 0\n.end";
    sy_module *module = sy_test_compile_bytes(SY_LANGUAGE_ASSEMBLY, source, strlen(source));
    char *bytes = sy_module_encode(module, length);
    sy_module_free(module);
    return bytes;
}

/* Whatever loads must survive both round trips. The copy lets ASan see a read past the end. */
static sy_status load(const char *bytes, size_t length) {
    char *exact = malloc(SY_MAX(length, 1));
    memcpy(exact, bytes, length);
    sy_module *module = NULL;
    sy_errors errors = {0};
    sy_status status = sy_compile(SY_LANGUAGE_BYTECODE, exact, length, &module, &errors);
    free(exact);
    assert_int_equal(errors.count == 0, status == SY_OK);
    if (status == SY_OK) {
        sy_test_round_trips(module);
    } else {
        assert_int_equal(status, SY_INVALID_BYTECODE);
    }
    sy_module_free(module);
    sy_errors_free(&errors);
    return status;
}

static void test_any_cut_is_refused(void **state) {
    (void)state;
    size_t length;
    char *bytes = sample_file(&length);
    for (size_t cut = 0; cut <= length; cut++) {
        assert_int_equal(load(bytes, cut), cut == length ? SY_OK : SY_INVALID_BYTECODE);
    }
    free(bytes);
}

static void test_random_damage_is_refused_or_still_a_module(void **state) {
    (void)state;
    size_t length;
    char *bytes = sample_file(&length);
    char *damaged = malloc(length);
    int outcomes[SY_STATUS_COUNT] = {0};
    for (uint64_t round = 0; round < 20000; round++) {
        memcpy(damaged, bytes, length);
        for (uint64_t change = 0; change <= round % 3; change++) {
            uint64_t draw = sy_hash_words(0x2545F4914F6CDD1DU, round, change);
            damaged[(draw >> 8) % length] = (char)draw;
        }
        outcomes[load(damaged, length)]++;
    }
    assert_true(outcomes[SY_OK] > 1000 && outcomes[SY_INVALID_BYTECODE] > 1000);
    free(damaged);
    free(bytes);
}

static void test_header(void **state) {
    (void)state;
    sy_module_free(LOADED(HEADER "\0\0\1\0"));
    REFUSED("ICONST 1", "module at byte 0: this is not a Stackyard module, which starts with the "
                        "bytes 7F 53 59 42.");
    REFUSED("\177SYB\2\0\0\0\0\0\1\0",
            "module at byte 6: its format is version 2, and only version 1 can be read.");
    REFUSED("\177SYB\1\0\2\0\0\0\1\0", "module at byte 8: the flags 0x0002 are unknown.");
    REFUSED(HEADER "\0\0\1\0\0", "module at byte 12: more bytes follow the last function.");
    REFUSED(HEADER "\0\0\0", "module at byte 11: there is no main program.");
}

static void test_lying_counts(void **state) {
    (void)state;
    REFUSED(HEADER LARGEST, "module at byte 13: there are too many names.");
    REFUSED(HEADER "\1" LARGEST, "module at byte 14: the file is cut short.");
    REFUSED(HEADER "\0" LARGEST, "module at byte 14: there are too many constants.");
    REFUSED(HEADER "\0\1\2" LARGEST, "module at byte 16: the file is cut short.");
    REFUSED(HEADER "\0\0" LARGEST, "module at byte 15: there are too many functions.");
    REFUSED(HEADER "\0\0\1" LARGEST, "module at byte 16: there are too many instructions.");
    REFUSED(HEADER "\1\0\0\2\0\0\0" LARGEST, "module at byte 20: there are too many captures.");
    REFUSED(HEADER "\xFF\xFF\xFF\xFF\x10", "module at byte 13: a number does not fit in 32 bits.");
}

static void test_faults_name_their_place(void **state) {
    (void)state;
    REFUSED(HEADER "\0\1\3", "module at byte 11: 3 is not a kind of constant.");
    REFUSED(HEADER "\0\0\1\1\xFF\0\0", "module at byte 13: 0xFF is not an opcode.");
    REFUSED(
        HEADER "\0\0\1\1\6\0\0",
        "instruction 0 of function 0: Stack underflow: PRINT needs 1 value, but the stack has 0.");
    REFUSED(HEADER "\0\0\2\0\0\0\0\0",
            "function 1: The function has name 0, which is not in the table.");
    REFUSED(HEADER "\1\0\0\2\0\0\x81\2\0\0", "function 1: A function's arity is at most 256.");
    REFUSED(HEADER "\1\0\0\2\0\0\0\1" LARGEST "\0",
            "function 1: A captured variable's number must be below 4194304.");
    sy_module_free(LOADED(HEADER "\1\0\0\2\0\0\0\1\xFE\xFF\xFF\3\0"));
    REFUSED(HEADER "\1\0\0\2\0\0\0\1\x80\x80\x80\4\0",
            "function 1: A captured variable's number must be below 4194304.");
}

static void test_repeated_names_are_one_name(void **state) {
    (void)state;
    sy_module *module = LOADED(HEADER "\3\1a\1a\1b\0\1\2\x50\1\0\0\x50\2\0\0");
    assert_int_equal(sy_bytecode_of(module)->names.count, 2);
    assert_int_equal(sy_bytecode_of(module)->functions[0].code[0].operand, 0);
    assert_int_equal(sy_bytecode_of(module)->functions[0].code[1].operand, 1);
    sy_module_free(module);
}

static void test_every_nan_is_the_ordinary_one(void **state) {
    (void)state;
    sy_module *module = LOADED(HEADER "\0\3"
                                      "\1\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"
                                      "\1\1\0\0\0\0\0\xF0\x7F"
                                      "\1\x10\x32\x54\x76\0\0\xFC\xFF"
                                      "\1\0");
    assert_int_equal(sy_bytecode_of(module)->constant_count, 1);
    assert_true(isnan(sy_bytecode_of(module)->constants[0].real));
    assert_int_equal(sy_bytecode_of(module)->constants[0].integer, 0x7FF8000000000000);
    sy_module_free(module);
}

static void test_a_long_name_cannot_be_used_without_bound(void **state) {
    (void)state;
    for (int uses = 16; uses <= 17; uses++) {
        sy_writer file = {0};
        sy_write_bytes(&file, HEADER "\1\x80\x80\x40", sizeof HEADER + 3);
        for (int index = 0; index < 1 << 20; index++) {
            sy_write_byte(&file, 'n');
        }
        sy_write_bytes(&file, (char[]){0, 1, (char)uses}, 3);
        for (int index = 0; index < uses; index++) {
            sy_write_bytes(&file, (char[]){SY_OP_LOAD, 0, 0, 0}, 4);
        }
        sy_module *module = NULL;
        sy_errors errors = {0};
        assert_int_equal(
            sy_compile(SY_LANGUAGE_BYTECODE, file.bytes, file.length, &module, &errors),
            uses == 16 ? SY_OK : SY_INVALID_BYTECODE);
        sy_module_free(module);
        sy_errors_free(&errors);
        free(file.bytes);
    }
}

/* These are the bits of nil, of a list at address 16, and of the int 0. */
static void test_a_loaded_nan_runs_as_the_ordinary_one(void **state) {
    (void)state;
    static const uint64_t patterns[] = {0xFFF0000000000001U, 0xFFF2000000000010U,
                                        0xFFFC000000000000U};
    for (size_t index = 0; index < SY_COUNT_OF(patterns); index++) {
        /* LOADCONST 0, DUP, PRINT, DUP, EQ, PRINT */
        char file[] = HEADER "\0\1\1--------\1\6\5\0\0\0\x09\0\0\6\0\0\x09\0\0\x40\0\0\6\0\0";
        memcpy(file + sizeof HEADER + 2, &patterns[index], sizeof patterns[index]);
        sy_module *module = LOADED(file);
        sy_test_run run = sy_test_run_module(module, NULL);
        assert_string_equal(run.transcript, "nan\nfalse\n");
        sy_test_run_free(&run);
        sy_module_free(module);
    }
}

/* The main program makes a closure of a function with no arguments. */
static void test_captures_that_disagree_with_the_code(void **state) {
    (void)state;
#define CLOSURE_OF(function) HEADER "\1\0\0\2\1\x74\1\0\0\0\0" function
    sy_module_free(LOADED(CLOSURE_OF("\1\1\1\x55\0\0\0")));
    REFUSED(CLOSURE_OF("\1\1\1\x55\1\0\0"),
            "instruction 0 of function 1: LOAD_UPVALUE names upvalue 1, but there is 1.");
    REFUSED(CLOSURE_OF("\1\0\0"), "instruction 0 of function 0: The closure captures upvalue 0, "
                                  "but the code that makes it has 0 upvalues.");
}

/* A count that is allowed gets as far as the first missing entry. */
static void test_counts_on_both_sides_of_their_limits(void **state) {
    (void)state;
    REFUSED(HEADER "\x80\x80\x80\1", "module at byte 12: the file is cut short.");
    REFUSED(HEADER "\x81\x80\x80\1", "module at byte 12: there are too many names.");
    REFUSED(HEADER "\0\x80\x80\x80\1", "module at byte 13: the file is cut short.");
    REFUSED(HEADER "\0\x81\x80\x80\1", "module at byte 13: there are too many constants.");
    REFUSED(HEADER "\0\0\x80\x80\x40", "module at byte 13: the file is cut short.");
    REFUSED(HEADER "\0\0\x81\x80\x40", "module at byte 13: there are too many functions.");
    /* These two are totals, of which the main program or the first function takes one. */
    REFUSED(HEADER "\1\0\0\2\1\0\0\0\0\0\0\xFF\xFF\xFF\3",
            "module at byte 23: the file is cut short.");
    REFUSED(HEADER "\1\0\0\2\1\0\0\0\0\0\0\x80\x80\x80\4",
            "module at byte 23: there are too many instructions.");
    REFUSED(HEADER "\1\0\0\3\0\0\0\1\1\0\0\0\xFF\xFF\x3F",
            "module at byte 23: the file is cut short.");
    REFUSED(HEADER "\1\0\0\3\0\0\0\1\1\0\0\0\x80\x80\x40",
            "module at byte 23: there are too many captures.");
}

/* One name fills the file, but for the three bytes of an empty main program. */
static void test_file_size_on_both_sides_of_the_limit(void **state) {
    (void)state;
    static const char start[] = HEADER "\1\xF0\xFF\xBF\x0B";
    char *file = calloc(SY_MAXIMUM_MODULE_BYTES + 1, 1);
    memcpy(file, start, sizeof start - 1);
    file[SY_MAXIMUM_MODULE_BYTES - 2] = 1;
    sy_module_free(sy_test_compile_bytes(SY_LANGUAGE_BYTECODE, file, SY_MAXIMUM_MODULE_BYTES));
    sy_test_refused(SY_LANGUAGE_BYTECODE, file, SY_MAXIMUM_MODULE_BYTES + 1,
                    "0:0: The module is 24117249 bytes long, and the limit is 24117248.");
    free(file);
}

static void test_faults_past_the_last_error_are_not_described(void **state) {
    (void)state;
    enum { COUNT = 127 };
    char file[sizeof HEADER + 3 + COUNT * 3UL] = HEADER "\0\0\1\x7F";
    for (size_t index = 0; index < COUNT; index++) {
        file[sizeof HEADER + 3 + index * 3] = SY_OP_POP;
    }
    sy_module *module = NULL;
    sy_errors errors = {0};
    assert_int_equal(sy_compile(SY_LANGUAGE_BYTECODE, file, sizeof file, &module, &errors),
                     SY_INVALID_BYTECODE);
    assert_int_equal(errors.count, SY_MAXIMUM_ERRORS);
    assert_int_equal(errors.omitted, 1);
    sy_errors_free(&errors);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_cut_is_refused),
        cmocka_unit_test(test_random_damage_is_refused_or_still_a_module),
        cmocka_unit_test(test_header),
        cmocka_unit_test(test_lying_counts),
        cmocka_unit_test(test_faults_name_their_place),
        cmocka_unit_test(test_repeated_names_are_one_name),
        cmocka_unit_test(test_every_nan_is_the_ordinary_one),
        cmocka_unit_test(test_a_long_name_cannot_be_used_without_bound),
        cmocka_unit_test(test_a_loaded_nan_runs_as_the_ordinary_one),
        cmocka_unit_test(test_captures_that_disagree_with_the_code),
        cmocka_unit_test(test_counts_on_both_sides_of_their_limits),
        cmocka_unit_test(test_file_size_on_both_sides_of_the_limit),
        cmocka_unit_test(test_faults_past_the_last_error_are_not_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
