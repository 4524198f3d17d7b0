/* Symbols and debug information that are damaged or hostile. They may cost a report its names and
 * lines, but never change the run, write to the module, or take much time or memory. */
#include <elf.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "tests/support/chance.h"
#include "tests/support/expect.h"
#include "tests/support/guests.h"
#include "tests/support/shell.h"

static Elf64_Ehdr *header_of(const sy_buffer *file) {
    return (Elf64_Ehdr *)file->bytes;
}

static Elf64_Shdr *section_of(const sy_buffer *file, const char *name) {
    Elf64_Shdr *sections = (Elf64_Shdr *)(file->bytes + header_of(file)->e_shoff);
    const char *names = file->bytes + sections[header_of(file)->e_shstrndx].sh_offset;
    for (size_t index = 0; index < header_of(file)->e_shnum; index++) {
        if (strcmp(names + sections[index].sh_name, name) == 0) {
            return &sections[index];
        }
    }
    fail_msg("there is no section %s", name);
    return NULL;
}

/* Gives the section new contents, at the end of the file, and frees them. */
static void replace_section(sy_buffer *file, const char *name, sy_buffer *contents) {
    section_of(file, name)->sh_offset = file->length;
    section_of(file, name)->sh_size = contents->length;
    sy_buffer_append(file, contents->bytes, contents->length);
    sy_buffer_free(contents);
}

static void repeat(sy_buffer *out, const char *bytes, size_t length, size_t times) {
    while (times-- > 0) {
        sy_buffer_append(out, bytes, length);
    }
}

#define REPEAT(out, literal, times) repeat(out, literal, sizeof(literal) - 1, times)

/* Asks for every report of a fault. Returns the error's line, and frees the file. */
static uint32_t report_on(sy_buffer *file, const char *input, bool lists) {
    sy_module *module = NULL;
    sy_errors errors = {0};
    assert_int_equal(sy_compile(SY_LANGUAGE_ELF, file->bytes, file->length, &module, &errors),
                     SY_OK);
    sy_options options = sy_test_guest_options();
    options.input = input;
    options.input_length = strlen(input);
    options.profile = true;
    options.trace = (sy_trace_options){.from = 1000, .steps = lists ? 50 : 0};
    sy_test_run run = sy_test_run_module(module, &options);
    assert_string_equal(run.transcript, "! Read from address 0, which is null.");
    uint32_t line = run.result.errors.items->line;

    size_t length;
    char *after = sy_module_encode(module, &length);
    assert_true(length == file->length && memcmp(after, file->bytes, length) == 0);
    free(after);
    sy_test_run_free(&run);
    sy_module_free(module);
    sy_buffer_free(file);
    return line;
}

static void test_random_damage_costs_only_names_and_lines(void **state) {
    (void)state;
    static const char *const names[] = {".debug_info", ".debug_abbrev",   ".debug_line",
                                        ".debug_str",  ".debug_line_str", ".debug_rnglists",
                                        ".symtab",     ".strtab",         ".shstrtab"};
    uint64_t seed = 1;
    size_t placed = 0;
    enum { ROUNDS = 270 };
    for (size_t round = 0; round < ROUNDS; round++) {
        bool is_cplusplus = round % 4 == 0;
        sy_buffer file = sy_test_guest_file(is_cplusplus     ? "throws"
                                            : round % 4 == 1 ? "crashes-compressed"
                                                             : "crashes");
        Elf64_Shdr *section = section_of(&file, names[round % SY_COUNT_OF(names)]);
        bool hits_header = sy_chance_one_in(&seed, 4);
        char *bytes = hits_header ? (char *)section : file.bytes + section->sh_offset;
        size_t size = hits_header ? sizeof *section : section->sh_size;
        size = sy_chance_one_in(&seed, 3) ? SY_MIN(size, 64U) : size;
        for (size_t hits = 1 + sy_chance_below(&seed, 8); hits > 0; hits--) {
            bytes[sy_chance_below(&seed, size)] =
                (char)(sy_chance_one_in(&seed, 3) ? 255 : sy_chance_below(&seed, 256));
        }
        placed += report_on(&file, is_cplusplus ? "u" : "v", round % 10 == 0) > 0;
    }
    assert_in_range(placed, ROUNDS / 5, ROUNDS * 4 / 5);
}

static void test_the_table_of_sections_may_be_missing_or_wrong(void **state) {
    (void)state;
    for (int form = 0; form < 5; form++) {
        sy_buffer file = sy_test_guest_file("crashes");
        Elf64_Ehdr *header = header_of(&file);
        ((Elf64_Shdr *)(file.bytes + header->e_shoff))->sh_size = UINT32_MAX;
        header->e_shnum = form == 0 ? 0 : form == 1 ? UINT16_MAX : header->e_shnum;
        header->e_shoff += form == 2 ? 1 : form == 3 ? UINT64_MAX / 2 + 1 : 0;
        header->e_shstrndx = form == 4 ? SHN_XINDEX : header->e_shstrndx;
        assert_int_equal(report_on(&file, "v", true), 0);
    }
}

static void test_a_section_that_would_inflate_hugely_is_not_read(void **state) {
    (void)state;
    sy_buffer file = sy_test_guest_file("crashes-compressed");
    assert_int_not_equal(report_on(&file, "v", true), 0);
    file = sy_test_guest_file("crashes-compressed");
    Elf64_Chdr header = {.ch_type = ELFCOMPRESS_ZLIB, .ch_size = 3U << 30, .ch_addralign = 1};
    sy_buffer contents = {0};
    sy_buffer_append(&contents, (char *)&header, sizeof header);
    REPEAT(&contents, "12345678", 500000);
    replace_section(&file, ".debug_info", &contents);
    assert_int_equal(report_on(&file, "v", true), 0);
}

/* libdw would copy the folder's name, of 100 kB, for each of 100,000 files. */
static void test_a_line_table_that_would_take_gigabytes_is_not_read(void **state) {
    (void)state;
    sy_buffer table = {0};
    REPEAT(&table,
           "size"
           "\4\0"
           "size"
           "\1\1\1\1\1\1",
           1);
    REPEAT(&table, "d", 100000);
    REPEAT(&table, "\0", 2);
    REPEAT(&table, "f\0\1\0\0", 100000);
    REPEAT(&table, "\0", 1);
    uint32_t sizes[] = {(uint32_t)table.length - 4, (uint32_t)table.length - 10};
    memcpy(table.bytes, &sizes[0], 4);
    memcpy(table.bytes + 6, &sizes[1], 4);
    sy_buffer file = sy_test_guest_file("crashes");
    replace_section(&file, ".debug_line", &table);
    assert_int_equal(report_on(&file, "v", true), 0);
}

/* libdw would go through 200,000 empty attributes for each of a million entries. */
static void test_entries_that_would_take_hours_are_not_read(void **state) {
    (void)state;
    sy_buffer file = sy_test_guest_file("crashes");
    sy_buffer abbreviations = {0};
    const Elf64_Shdr *section = section_of(&file, ".debug_abbrev");
    sy_buffer_append(&abbreviations, file.bytes + section->sh_offset, section->sh_size - 1);
    REPEAT(&abbreviations, "\x7F\x34\0", 1);
    REPEAT(&abbreviations, "\x3F\x19", 200000);
    REPEAT(&abbreviations, "\0", 3);
    replace_section(&file, ".debug_abbrev", &abbreviations);

    sy_buffer entries = {0};
    section = section_of(&file, ".debug_info");
    sy_buffer_append(&entries, file.bytes + section->sh_offset, section->sh_size - 1);
    REPEAT(&entries, "\x7F", 1000000);
    REPEAT(&entries, "\0", 1);
    uint32_t size = (uint32_t)entries.length - 4;
    memcpy(entries.bytes, &size, sizeof size);
    replace_section(&file, ".debug_info", &entries);
    assert_int_equal(report_on(&file, "v", true), 0);
}

static void test_a_great_many_symbols_with_one_long_name(void **state) {
    (void)state;
    sy_buffer file = sy_test_guest_file("crashes");
    sy_buffer symbols = {0};
    sy_buffer names = {0};
    for (uint64_t index = 0; index < 400000; index++) {
        Elf64_Sym symbol = {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                            .st_value = header_of(&file)->e_entry + index % 50000 * 2,
                            .st_size = UINT64_MAX};
        sy_buffer_append(&symbols, (char *)&symbol, sizeof symbol);
    }
    REPEAT(&names, "_Z1fIPPP", 500000);
    REPEAT(&names, "\0", 1);
    replace_section(&file, ".symtab", &symbols);
    replace_section(&file, ".strtab", &names);
    assert_int_equal(report_on(&file, "n", true), sy_test_guest_line("crashes.c", "load"));
}

static void test_none_of_that_took_much_memory(void **state) {
    (void)state;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    assert_in_range(usage.ru_maxrss, 1, (SY_ADDRESS_SANITIZER ? 1024 : 128) << 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_damage_costs_only_names_and_lines),
        cmocka_unit_test(test_the_table_of_sections_may_be_missing_or_wrong),
        cmocka_unit_test(test_a_section_that_would_inflate_hugely_is_not_read),
        cmocka_unit_test(test_a_line_table_that_would_take_gigabytes_is_not_read),
        cmocka_unit_test(test_entries_that_would_take_hours_are_not_read),
        cmocka_unit_test(test_a_great_many_symbols_with_one_long_name),
        cmocka_unit_test(test_none_of_that_took_much_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
