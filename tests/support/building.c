#include "tests/support/building.h"

#include "protocol/confine/scratch.h"
#include "protocol/run/error_text.h"
#include "tests/support/guests.h"

sy_toolchain_settings sy_test_toolchain(void) {
    return (sy_toolchain_settings){.cross_compiler = SY_DEFAULT_CROSS_COMPILER,
                                   .scratch_parent = sy_temporary_folder(),
                                   .compile_time_ms = 60000};
}

const sy_build *sy_test_build_with(const sy_toolchain_settings *settings, sy_language language,
                                   const char *source, const char *const *files) {
    static sy_build build;
    sy_build_free(&build);
    build = (sy_build){0};
    sy_attachment_packer packer = {0};
    for (; files != NULL && *files != NULL; files += 2) {
        assert_null(sy_attach_file(&packer, sy_bytes_of(files[0]), sy_bytes_of(files[1])));
    }
    sy_toolchain_settings defaults = sy_test_toolchain();
    sy_program program = {language, sy_bytes_of(source), sy_buffer_bytes(&packer.packed)};
    sy_toolchain_build(settings != NULL ? settings : &defaults, &program, -1, &build);
    sy_buffer_free(&packer.packed);
    return &build;
}

const char *sy_test_messages(const sy_build *build) {
    static sy_buffer text;
    sy_buffer_clear(&text);
    sy_error_style style = {.language = SY_LANGUAGE_C, .file_name = "-", .gives_advice = true};
    sy_warnings_write_text(&text, &style, &build->warnings);
    sy_errors_write_text(&text, &style, SY_COMPILE_ERROR, &build->errors);
    return sy_buffer_string(&text);
}

const sy_test_run *sy_test_run_build(const sy_build *build, const sy_options *options,
                                     const char *input) {
    static sy_test_run run;
    if (build->status != SY_OK) {
        fail_msg("the program was not built:\n%s", sy_test_messages(build));
    }
    sy_options chosen = options != NULL ? *options : sy_test_guest_options();
    chosen.input = input;
    chosen.input_length = strlen(input);
    sy_module *module = NULL;
    sy_errors errors = {0};
    assert_int_equal(sy_compile(SY_LANGUAGE_ELF, build->executable.bytes, build->executable.length,
                                &module, &errors),
                     SY_OK);
    sy_test_run_free(&run);
    run = sy_test_run_module(module, &chosen);
    sy_module_free(module);
    return &run;
}
