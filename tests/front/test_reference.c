/* Holds the manual's tables and example to the code. With --write, rewrites the tables. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/modules.h"
#include "vm/stack/asm/spelling.h"
#include "vm/stack/bytecode/builtin_table.h"

static bool rewriting;

static char *read_page(const char *path) {
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char *page = NULL;
    size_t capacity = 0;
    assert_true(getdelim(&page, &capacity, '\0', file) > 0);
    fclose(file);
    return page;
}

/* What follows the mark. */
static char *after(char *page, const char *mark) {
    char *found = strstr(page, mark);
    assert_non_null(found);
    return found + strlen(mark);
}

static void check_generated_part(const char *path, void (*generate)(FILE *)) {
    char *page = read_page(path);
    char *current;
    size_t length;
    FILE *stream = open_memstream(&current, &length);
    fwrite(page, 1, (size_t)(after(page, "--write -->\n") - page), stream);
    generate(stream);
    fclose(stream);
    if (rewriting) {
        stream = fopen(path, "w");
        assert_non_null(stream);
        fputs(current, stream);
        assert_int_equal(fclose(stream), 0);
    } else if (strcmp(page, current) != 0) {
        fail_msg("%s is stale: run this program with --write", path);
    }
    free(page);
    free(current);
}

static void write_instruction(FILE *page, int opcode, const char *effect, const char *summary) {
    static const char *const operands[] = {
        [SY_OPERAND_NONE] = "",
        [SY_OPERAND_INT] = " int",
        [SY_OPERAND_CONSTANT] = " constant",
        [SY_OPERAND_LABEL] = " label",
        [SY_OPERAND_NAME] = " name",
        [SY_OPERAND_LOCAL] = " local",
        [SY_OPERAND_UPVALUE] = " upvalue",
        [SY_OPERAND_FUNCTION] = " function",
        [SY_OPERAND_COUNT] = " count",
        [SY_OPERAND_ARGUMENTS] = " arguments",
        [SY_OPERAND_METHOD] = " name arguments",
        [SY_OPERAND_BUILTIN] = " builtin arguments",
    };
    const sy_opcode_info *info = &sy_opcodes[opcode];
    fprintf(page, "| 0x%02X | `%s%s` | `%s` | %s |", opcode, info->mnemonic,
            operands[info->operand], effect, summary);
    for (size_t row = 0; row < sy_mnemonic_count; row++) {
        const sy_mnemonic *other = &sy_mnemonics[row];
        if (other->opcode == opcode && other->literal == SY_LITERAL_NONE &&
            strcmp(other->name, info->mnemonic) != 0) {
            fprintf(page, " `%s`", other->name);
        }
    }
    fputs(" |\n", page);
}

static void write_instructions(FILE *page) {
    static const char *const literals[] = {[SY_LITERAL_INT] = "An int",
                                           [SY_LITERAL_FLOAT] = "A number, as a float",
                                           [SY_LITERAL_STRING] = "A string",
                                           [SY_LITERAL_ANY] =
                                               "Any literal, `nil`, `true` or `false`"};
    fputs("\n| Opcode | Instruction | Stack | Effect | Also spelt |\n|---|---|---|---|---|\n",
          page);
#define WRITE_ROW(name, number, operand, pops, pushes, effect, summary) \
    write_instruction(page, number, effect, summary);
    SY_OPCODES(WRITE_ROW)
    fputs("\nThese always take a literal, never an index:\n\n| Mnemonic | Pushes |\n|---|---|\n",
          page);
    for (size_t row = 0; row < sy_mnemonic_count; row++) {
        if (sy_mnemonics[row].literal != SY_LITERAL_NONE) {
            fprintf(page, "| `%s` | %s |\n", sy_mnemonics[row].name,
                    literals[sy_mnemonics[row].literal]);
        }
    }
}

static void write_builtins(FILE *page) {
    enum { PER_ROW = 10 };
    fputs("\n| From | In order |\n|---|---|\n", page);
    for (int first = 0; first < SY_BUILTIN_COUNT; first += PER_ROW) {
        fprintf(page, "| %d |", first);
        for (int builtin = first; builtin < SY_MIN(first + PER_ROW, SY_BUILTIN_COUNT); builtin++) {
            fprintf(page, " `%s`", sy_builtins[builtin].name);
        }
        fputs(" |\n", page);
    }
}

static void test_instruction_reference_is_current(void **state) {
    (void)state;
    check_generated_part("docs/student/assembly.md", write_instructions);
}

static void test_builtin_numbers_are_current(void **state) {
    (void)state;
    check_generated_part("docs/integrator/module-format.md", write_builtins);
}

static void test_format_example_is_what_the_encoder_writes(void **state) {
    (void)state;
    enum { HEX_WIDTH = 16 };
    char *page = read_page("docs/integrator/module-format.md");
    const char *source = after(page, "```text\n");
    sy_module *module = sy_test_compile_bytes(SY_LANGUAGE_ASSEMBLY, source, strcspn(source, "`"));
    char shown[64];
    size_t shown_length = 0;
    for (char *line = after(page, "```hex\n"); *line != '`'; line = after(line, "\n")) {
        for (char *digits = line; digits < line + HEX_WIDTH && *digits != ' '; digits += 3) {
            assert_true(shown_length < sizeof shown);
            shown[shown_length++] = (char)strtol(digits, NULL, 16);
        }
    }
    size_t length = 0;
    char *bytes = sy_module_encode(module, &length);
    assert_int_equal(length, shown_length);
    assert_memory_equal(bytes, shown, length);
    free(bytes);
    sy_module_free(module);
    free(page);
}

int main(int argument_count, char **arguments) {
    rewriting = argument_count > 1 && strcmp(arguments[1], "--write") == 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_instruction_reference_is_current),
        cmocka_unit_test(test_builtin_numbers_are_current),
        cmocka_unit_test(test_format_example_is_what_the_encoder_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
