#include "tests/support/guests.h"

#include <stdio.h>

sy_buffer sy_test_guest_file(const char *name) {
    char path[256];
    snprintf(path, sizeof path, SY_GUEST_DIRECTORY "/%s.elf", name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    sy_buffer contents = {0};
    char piece[1 << 16];
    for (size_t length; (length = fread(piece, 1, sizeof piece, file)) > 0;) {
        sy_buffer_append(&contents, piece, length);
    }
    fclose(file);
    return contents;
}

sy_module *sy_test_guest(const char *name) {
    sy_buffer file = sy_test_guest_file(name);
    sy_module *module = NULL;
    sy_errors errors = {0};
    assert_int_equal(sy_compile(SY_LANGUAGE_ELF, file.bytes, file.length, &module, &errors), SY_OK);
    sy_buffer_free(&file);
    return module;
}

sy_options sy_test_guest_options(void) {
    sy_options options = sy_default_options();
    options.limits = sy_language_describe(SY_LANGUAGE_ELF)->default_limits;
    return options;
}

sy_test_run sy_test_run_guest(const char *name, const sy_options *options) {
    sy_options defaults = sy_test_guest_options();
    sy_module *module = sy_test_guest(name);
    sy_test_run run = sy_test_run_module(module, options != NULL ? options : &defaults);
    sy_module_free(module);
    return run;
}
