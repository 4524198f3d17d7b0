#include "tests/support/expect.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vm/bytecode/module.h"

static void use_ints(sy_module *module) {
    module->float_numbers = false;
    for (uint32_t index = 0; index < module->constant_count; index++) {
        sy_constant *constant = &module->constants[index];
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

typedef struct {
    FILE *file;
    sy_stream stream;
    sy_host reader;
} recording;

static bool record(void *context, sy_stream stream, const char *bytes, size_t length) {
    recording *recorded = context;
    if (stream != recorded->stream) {
        fputs(stream == SY_STDERR ? "<err>" : "<out>", recorded->file);
        recorded->stream = stream;
    }
    return fwrite(bytes, 1, length, recorded->file) == length;
}

static size_t pass_read(void *context, char *bytes, size_t capacity) {
    const sy_host *reader = &((recording *)context)->reader;
    return reader->read(reader->context, bytes, capacity);
}

static void record_ending(FILE *file, const sy_result *result) {
    if (result->status == SY_RUNTIME_ERROR && result->errors.count == 0) {
        fprintf(file, "! exit %d", result->exit_code);
    } else if (result->status == SY_RUNTIME_ERROR) {
        fprintf(file, "! %s", result->errors.items[0].message);
    } else if (result->status != SY_OK) {
        fprintf(file, "! %s", sy_status_name(result->status));
    }
}

sy_transcript sy_transcribe(sy_dialect dialect, const char *source, sy_options options) {
    sy_transcript transcript = {0};
    size_t length;
    recording recorded = {open_memstream(&transcript.text, &length), SY_STDOUT, options.host};
    assert_non_null(recorded.file);
    options.host = (sy_host){.context = &recorded,
                             .write = record,
                             .read = options.host.read == NULL ? NULL : pass_read};
    sy_module *module = sy_test_module(dialect, source);
    sy_result result;
    sy_run(module, &options, &result);
    record_ending(recorded.file, &result);
    fclose(recorded.file);
    transcript.instructions = result.stats.instructions;
    sy_result_free(&result);
    sy_module_free(module);
    return transcript;
}

uint64_t sy_expect_under(sy_options options, sy_dialect dialect, const char *source,
                         const char *expected) {
    static const char *const modes[] = {"optimised", "unoptimised", "under stress"};
    uint64_t instructions = 0;
    size_t length = strlen(expected);
    for (size_t mode = 0; mode < SY_COUNT_OF(modes); mode++) {
        options.optimize = mode != 1;
        options.gc.stress = mode == 2;
        sy_transcript transcript = sy_transcribe(dialect, source, options);
        if (strncmp(transcript.text, expected, length) != 0 ||
            (transcript.text[length] != '\0' && strcmp(transcript.text + length, "\n") != 0)) {
            fail_msg("%s\n%s, in dialect %d, gave\n%.400s\nand not\n%.400s", source, modes[mode],
                     dialect, transcript.text, expected);
        }
        free(transcript.text);
        /* Where a heap limit strikes depends on when the collector ran. */
        if (mode > 0 && transcript.instructions != instructions &&
            strstr(expected, "! heap_limit") == NULL) {
            fail_msg("%s\n%s, has another count", source, modes[mode]);
        }
        instructions = transcript.instructions;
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
