/* The loader trusts nothing in a file. */
#include <elf.h>
#include <stdlib.h>

#include "tests/support/chance.h"
#include "tests/support/executables.h"
#include "tests/support/shell.h"
#include "tests/support/tiers.h"

#define HOW_TO_BUILD "riscv64-linux-gnu-gcc -static"
#define GIBIBYTE ((uint64_t)1 << 30)

enum { CODE = 0x10000, DATA = 0x20000, SYSTEM_EXIT = 93 };

typedef struct {
    Elf64_Ehdr file;
    Elf64_Phdr code;
    Elf64_Phdr data;
} headers;

/* It exits with the first byte of its data, which is 0. */
static sy_text small_executable(size_t segment_count) {
    sy_guest_code code = {.origin = CODE};
    sy_test_segment segments[32];
    sy_code_add(&code, SY_INSTRUCTION(AUIPC, SY_RISCV_A0, 0, 0, DATA - CODE));
    sy_code_add(&code, SY_INSTRUCTION(LBU, SY_RISCV_A0, SY_RISCV_A0, 0, 0));
    sy_code_load_constant(&code, SY_RISCV_A7, SYSTEM_EXIT);
    sy_code_add(&code, SY_INSTRUCTION(ECALL, 0, 0, 0, 0));
    segments[0] = (sy_test_segment){CODE, 0, sy_code_finish(&code), PF_R | PF_X};
    for (size_t index = 1; index < segment_count; index++) {
        segments[index] = (sy_test_segment){DATA * index, 100, {"\0data", 5}, PF_R | PF_W};
    }
    sy_text file = sy_test_link(segments, segment_count);
    sy_code_free(&code);
    return file;
}

/* The copy has the file's exact size, so that a sanitizer sees any read past it. */
static sy_test_run load_and_run(sy_text file) {
    char *copy = memcpy(malloc(SY_MAX(file.length, 1)), file.bytes, file.length);
    sy_module *module = NULL;
    sy_test_run run = {0};
    sy_options options = sy_test_guest_options();
    options.limits.instructions = 300000;
    run.result.status = sy_compile(SY_LANGUAGE_ELF, copy, file.length, &module, &run.result.errors);
    free(copy);
    if (run.result.status == SY_OK) {
        run = sy_test_run_on_every_tier(module, options);
        sy_module_free(module);
    }
    return run;
}

/* `expected` is part of the reason for a refusal, or NULL if the file must run. */
static void expect_of(sy_text file, const char *expected) {
    sy_test_run run = load_and_run(file);
    assert_contains(sy_test_message(&run), expected == NULL ? "" : expected);
    assert_int_equal(run.result.status, expected == NULL ? SY_OK : SY_INVALID_BYTECODE);
    sy_test_run_free(&run);
}

#define EXPECT_AFTER(change, expected)        \
    do {                                      \
        sy_text file = small_executable(2);   \
        headers *its = (headers *)file.bytes; \
        change;                               \
        expect_of(file, expected);            \
        free(its);                            \
    } while (0)

static void test_another_kind_of_file_is_told_how_to_be_built(void **state) {
    (void)state;
    expect_of((sy_text){"int main() {}", 13}, HOW_TO_BUILD);
    EXPECT_AFTER(its->file.e_machine = EM_X86_64, "for x86-64, not 64-bit RISC-V. Build it with");
    EXPECT_AFTER(its->file.e_machine = EM_AARCH64, HOW_TO_BUILD);
    EXPECT_AFTER(its->file.e_ident[EI_CLASS] = ELFCLASS32, "32-bit");
    EXPECT_AFTER(its->file.e_ident[EI_DATA] = ELFDATA2MSB, "big-endian");
    EXPECT_AFTER(its->file.e_type = ET_REL, "must still be linked");
    EXPECT_AFTER(its->file.e_type = ET_CORE, "not an executable");
    EXPECT_AFTER((its->file.e_type = ET_DYN, its->file.e_entry = 0), "shared library");

    sy_buffer dynamic = sy_test_guest_file("dynamic");
    expect_of((sy_text){dynamic.bytes, dynamic.length},
              "linked dynamically. Build it with " HOW_TO_BUILD);
    sy_buffer_free(&dynamic);
}

static void test_segments_must_fit_and_keep_apart(void **state) {
    (void)state;
    EXPECT_AFTER(its->file.e_type = ET_DYN, NULL);
    EXPECT_AFTER(its->data.p_memsz = 8 * GIBIBYTE - DATA, NULL);
    EXPECT_AFTER(its->data.p_memsz = 8 * GIBIBYTE - DATA + 1, "does not fit");
    EXPECT_AFTER(its->data.p_memsz = UINT64_MAX, "does not fit");
    EXPECT_AFTER(its->data.p_vaddr = UINT64_MAX - 10, "does not fit");
    EXPECT_AFTER(its->code.p_vaddr = its->file.e_entry = 0, "does not fit");
    EXPECT_AFTER(its->data.p_memsz = 1, "holds more than its size");
    EXPECT_AFTER(its->data.p_offset = UINT64_MAX - 1, "past the end of the file");
    EXPECT_AFTER(its->file.e_phoff = UINT64_MAX - 1, "past the end of the file");
    EXPECT_AFTER(its->file.e_phnum = UINT16_MAX, "past the end of the file");
    EXPECT_AFTER(its->file.e_phentsize = 0, "wrong size");
    EXPECT_AFTER(its->code.p_memsz = DATA - CODE, NULL);
    EXPECT_AFTER(its->code.p_memsz = DATA - CODE + 1, "overlap");
    EXPECT_AFTER(its->data.p_vaddr = CODE + 2048, "share a page");
    EXPECT_AFTER(its->data.p_vaddr = CODE / 2, "out of order");
    EXPECT_AFTER(its->code.p_flags |= PF_W, "both writable and executable");
    EXPECT_AFTER((its->data.p_flags = PF_X, its->data.p_vaddr = GIBIBYTE), "more than 64 MiB");
    EXPECT_AFTER(its->file.e_entry = DATA, "where it has no code");
    EXPECT_AFTER(its->file.e_entry = CODE + 1, "where it has no code");
    EXPECT_AFTER(its->file.e_phnum = 0, "where it has no code");
    for (size_t count = 16; count <= 17; count++) {
        sy_text file = small_executable(count);
        expect_of(file, count == 16 ? NULL : "more than 16 segments");
        free((char *)file.bytes);
    }
}

static void test_a_file_that_is_cut_anywhere_is_refused(void **state) {
    (void)state;
    sy_text file = small_executable(2);
    for (size_t length = 0; length < file.length; length++) {
        expect_of((sy_text){file.bytes, length}, length < SELFMAG ? "not an ELF" : "cut short");
    }
    expect_of(file, NULL);
    free((char *)file.bytes);
}

static void test_code_that_ends_inside_an_instruction_fails_there(void **state) {
    (void)state;
    for (uint64_t length = 1; length < 16; length++) {
        sy_text file = small_executable(2);
        ((headers *)file.bytes)->code.p_filesz = length;
        sy_test_run run = load_and_run(file);
        assert_contains(sy_test_message(&run), length % 4 == 0 ? "no code" : "Illegal instruction");
        sy_test_run_free(&run);
        free((char *)file.bytes);
    }
}

/* Damages the headers, or else anything: the code, the data, and what errors are placed by. */
static void test_a_damaged_file_is_refused_or_runs_the_same_on_every_tier(void **state) {
    (void)state;
    sy_buffer file = sy_test_guest_file("hello");
    char *damaged = malloc(file.length);
    size_t endings[SY_STATUS_COUNT] = {0};
    for (uint64_t seed = 0; seed < 150; seed++) {
        uint64_t chance = seed;
        memcpy(damaged, file.bytes, file.length);
        for (size_t count = seed % 2 == 0 ? 6 : 300; count > 0; count--) {
            size_t at = sy_chance_below(&chance, seed % 2 == 0 ? 2 * sizeof(headers) : file.length);
            damaged[at] = (char)(damaged[at] ^ 1 << sy_chance_below(&chance, 8));
        }
        sy_test_run run = load_and_run((sy_text){damaged, file.length});
        endings[run.result.status]++;
        sy_test_run_free(&run);
    }
    assert_int_equal(endings[SY_INTERNAL_ERROR], 0);
    assert_true(endings[SY_OK] > 0 && endings[SY_INVALID_BYTECODE] > 0);
    assert_true(endings[SY_RUNTIME_ERROR] > 0);
    free(damaged);
    sy_buffer_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_another_kind_of_file_is_told_how_to_be_built),
        cmocka_unit_test(test_segments_must_fit_and_keep_apart),
        cmocka_unit_test(test_a_file_that_is_cut_anywhere_is_refused),
        cmocka_unit_test(test_code_that_ends_inside_an_instruction_fails_there),
        cmocka_unit_test(test_a_damaged_file_is_refused_or_runs_the_same_on_every_tier),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
