#include "tests/support/modules.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sy_module *sy_test_compile_bytes(sy_language language, const char *source, size_t length) {
    sy_module *module = NULL;
    sy_errors errors = {0};
    if (sy_compile(language, source, length, &module, &errors) != SY_OK) {
        fail_msg("line %u: %s\n%.*s", errors.items[0].line, errors.items[0].message,
                 language == SY_LANGUAGE_BYTECODE ? 0 : (int)(length < 4000 ? length : 4000),
                 source);
    }
    assert_int_equal(errors.count, 0);
    return module;
}

static sy_module *checked_copy(const sy_module *module, sy_module *copy) {
    size_t length = 0;
    size_t copy_length = 0;
    char *bytes = sy_module_encode(module, &length);
    char *copy_bytes = sy_module_encode(copy, &copy_length);
    assert_int_equal(length, copy_length);
    assert_memory_equal(bytes, copy_bytes, length);
    free(bytes);
    free(copy_bytes);
    return copy;
}

sy_module *sy_test_reloaded(const sy_module *module) {
    size_t length = 0;
    char *bytes = sy_module_encode(module, &length);
    sy_module *copy = sy_test_compile_bytes(SY_LANGUAGE_BYTECODE, bytes, length);
    free(bytes);
    return checked_copy(module, copy);
}

sy_module *sy_test_reassembled(const sy_module *module) {
    sy_listing listing;
    assert_int_equal(sy_module_disassemble(module, &listing), SY_OK);
    sy_module *copy = sy_test_compile_bytes(SY_LANGUAGE_ASSEMBLY, listing.text, listing.length);
    sy_listing_free(&listing);
    return checked_copy(module, copy);
}

void sy_test_round_trips(const sy_module *module) {
    sy_module_free(sy_test_reloaded(module));
    sy_module_free(sy_test_reassembled(module));
}

static void write_without_position(FILE *stream, const char *line) {
    line += strspn(line, " ");
    if (strncmp(line, ".line", strlen(".line")) == 0 || strcmp(line, ".numbers float") == 0) {
        return;
    }
    const char *end = line[0] == '.' ? NULL : strrchr(line, '@');
    end = end == NULL ? line + strlen(line) : end;
    while (end > line && end[-1] == ' ') {
        end--;
    }
    fprintf(stream, "%s%.*s", ftell(stream) == 0 ? "" : " / ", (int)(end - line), line);
}

void sy_test_listing(sy_language language, const char *source, const char *expected) {
    sy_module *module = sy_test_compile_bytes(language, source, strlen(source));
    sy_test_round_trips(module);
    sy_listing listing;
    assert_int_equal(sy_module_disassemble(module, &listing), SY_OK);
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    char *rest;
    for (char *line = strtok_r(listing.text, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        write_without_position(stream, line);
    }
    fclose(stream);
    assert_string_equal(text, expected);
    free(text);
    sy_listing_free(&listing);
    sy_module_free(module);
}

void sy_test_refused(sy_language language, const char *source, size_t length,
                     const char *expected) {
    sy_module *module = NULL;
    sy_errors errors = {0};
    assert_int_equal(sy_compile(language, source, length, &module, &errors),
                     language == SY_LANGUAGE_BYTECODE ? SY_INVALID_BYTECODE : SY_COMPILE_ERROR);
    char *text;
    size_t text_length;
    FILE *stream = open_memstream(&text, &text_length);
    for (size_t index = 0; index < errors.count; index++) {
        const sy_error *error = &errors.items[index];
        fprintf(stream, "%s%u:%u: %s", index == 0 ? "" : "\n", error->line, error->column,
                error->message);
    }
    fclose(stream);
    assert_string_equal(text, expected);
    free(text);
    sy_errors_free(&errors);
}

char *sy_test_generate(const sy_test_piece *pieces) {
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    for (; pieces->text != NULL; pieces++) {
        for (size_t number = 0; number < pieces->count; number++) {
            for (const char *byte = pieces->text; *byte != '\0'; byte++) {
                if (*byte == '#') {
                    fprintf(stream, "%zu", number);
                } else {
                    putc_unlocked(*byte, stream);
                }
            }
        }
    }
    fclose(stream);
    return text;
}
