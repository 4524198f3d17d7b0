#include "tests/support/guests.h"

#include "protocol/json/writer.h"
#include "tests/support/expect.h"
#include "tests/support/judge_forms.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sy_buffer sy_test_guest_file(const char *name) {
    const char *root = getenv("REPOSITORY"); /* It is set for a test in a scratch folder. */
    char path[4096];
    snprintf(path, sizeof path, "%s/" SY_GUEST_DIRECTORY "/%s.elf", root == NULL ? "." : root,
             name);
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

const char *sy_test_guest_body(const char *name, const char *members) {
    static sy_buffer body;
    sy_buffer file = sy_test_guest_file(name);
    sy_buffer quoted = sy_test_quoted(members);
    sy_buffer_clear(&body);
    sy_json_open(&body, NULL, '{');
    sy_json_string(&body, "language", "elf");
    sy_json_base64(&body, "source", sy_buffer_bytes(&file));
    if (quoted.length > 0) {
        sy_json_raw(&body, NULL, sy_buffer_bytes(&quoted));
    }
    sy_json_close(&body, '}');
    sy_buffer_free(&quoted);
    sy_buffer_free(&file);
    return sy_buffer_string(&body);
}

uint32_t sy_test_guest_line(const char *source_name, const char *comment) {
    FILE *file = fopen(sy_test_format("tests/riscv/guests/%s", source_name), "r");
    assert_non_null(file);
    const char *ending =
        sy_test_format(strstr(source_name, ".S") != NULL ? "# %s\n" : "/* %s */\n", comment);
    uint32_t found = 0;
    char line[256];
    for (uint32_t number = 1; fgets(line, sizeof line, file) != NULL; number++) {
        if (strstr(line, ending) != NULL) {
            assert_int_equal(found, 0);
            found = number;
        }
    }
    fclose(file);
    assert_int_not_equal(found, 0);
    return found;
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
