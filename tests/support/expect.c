#include "tests/support/expect.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/difference.h"
#include "vm/stack/bytecode/module.h"

static void use_ints(sy_module *module) {
    sy_bytecode_of(module)->float_numbers = false;
    for (uint32_t index = 0; index < sy_bytecode_of(module)->constant_count; index++) {
        sy_constant *constant = &sy_bytecode_of(module)->constants[index];
        if (constant->kind == SY_CONSTANT_FLOAT && constant->real == floor(constant->real) &&
            fabs(constant->real) < 0x1p63) {
            *constant = (sy_constant){.kind = SY_CONSTANT_INT, .integer = (int64_t)constant->real};
        }
    }
}

sy_module *sy_test_module(sy_dialect dialect, const char *source) {
    sy_language language = dialect == SY_AS_ASSEMBLY ? SY_LANGUAGE_ASSEMBLY : SY_LANGUAGE_LOX;
    sy_module *module = sy_test_compile(language, source);
    if (dialect == SY_AS_LOX_WITH_INTS) {
        use_ints(module);
    }
    return module;
}

sy_test_run sy_test_run_as(sy_dialect dialect, const char *source, sy_options options) {
    sy_module *module = sy_test_module(dialect, source);
    sy_test_run run = sy_test_run_module(module, &options);
    sy_module_free(module);
    return run;
}

uint64_t sy_expect_under(sy_options options, sy_dialect dialect, const char *source,
                         const char *expected) {
    static const char *const modes[] = {"optimised", "unoptimised", "under stress"};
    sy_test_run runs[SY_COUNT_OF(modes)];
    size_t length = strlen(expected);
    for (size_t mode = 0; mode < SY_COUNT_OF(modes); mode++) {
        options.optimize = mode != 1;
        options.gc.stress = mode == 2;
        sy_test_run run = runs[mode] = sy_test_run_as(dialect, source, options);
        if (strncmp(run.transcript, expected, length) != 0 ||
            (run.transcript[length] != '\0' && strcmp(run.transcript + length, "\n") != 0)) {
            fail_msg("%.2000s\n%s, in dialect %d, gave\n%.400s\nand not\n%.400s", source,
                     modes[mode], dialect, run.transcript, expected);
        }
    }
    sy_test_agree(&runs[0], &runs[1], source);
    /* Stress is another setting of the collector, so it may move the place of a heap limit. */
    if (runs[0].result.status != SY_HEAP_LIMIT) {
        sy_test_agree_apart_from_memory(&runs[0], &runs[2], source);
    }
    uint64_t instructions = runs[0].result.stats.instructions;
    for (size_t mode = 0; mode < SY_COUNT_OF(modes); mode++) {
        sy_test_run_free(&runs[mode]);
    }
    return instructions;
}

uint64_t sy_expect(sy_dialect dialect, const char *source, const char *expected) {
    return sy_expect_under(sy_default_options(), dialect, source, expected);
}

void sy_expect_program(const char *source, const char *expected) {
    sy_expect(SY_AS_LOX, source, expected);
    sy_expect(SY_AS_LOX_WITH_INTS, source, expected);
}

void sy_expect_value(const char *expression, const char *expected) {
    sy_expect_program(sy_test_format("print %s;", expression), expected);
}

const char *sy_test_format(const char *format, ...) {
    static char *texts[8];
    static size_t turn;
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    assert_true(length >= 0);
    turn = (turn + 1) % SY_COUNT_OF(texts);
    free(texts[turn]);
    texts[turn] = text;
    return text;
}
