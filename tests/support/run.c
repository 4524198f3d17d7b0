#include "tests/support/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool collect(void *context, sy_stream stream, const char *bytes, size_t length) {
    FILE **streams = context;
    return fwrite(bytes, 1, length, streams[stream]) == length;
}

sy_test_run sy_test_run_module(const sy_module *module, const sy_options *options) {
    sy_test_run run = {0};
    FILE *streams[] = {[SY_STDOUT] = open_memstream(&run.output, &run.output_length),
                       [SY_STDERR] = open_memstream(&run.error_output, &run.error_output_length)};
    sy_options collecting = options == NULL ? sy_default_options() : *options;
    collecting.host.context = streams;
    collecting.host.write = collect;
    sy_run(module, &collecting, &run.result);
    fclose(streams[SY_STDOUT]);
    fclose(streams[SY_STDERR]);
    return run;
}

sy_test_run sy_test_run_source(sy_language language, const char *source,
                               const sy_options *options) {
    sy_module *module = NULL;
    sy_test_run run = {0};
    run.result.status = sy_compile(language, source, strlen(source), &module, &run.result.errors);
    if (run.result.status != SY_OK) {
        run.result.exit_code = sy_status_exit_code(run.result.status);
        run.output = strdup("");
        run.error_output = strdup("");
        return run;
    }
    run = sy_test_run_module(module, options);
    sy_module_free(module);
    return run;
}

void sy_test_run_free(sy_test_run *run) {
    sy_result_free(&run->result);
    free(run->output);
    free(run->error_output);
}

const char *sy_test_message(const sy_test_run *run) {
    return run->result.errors.count == 0 ? "" : run->result.errors.items[0].message;
}

sy_module *sy_test_compile(sy_language language, const char *source) {
    sy_module *module = NULL;
    sy_errors errors = {0};
    if (sy_compile(language, source, strlen(source), &module, &errors) != SY_OK) {
        fail_msg("line %u: %s\n%.4000s", errors.items[0].line, errors.items[0].message, source);
    }
    return module;
}

uint64_t sy_test_expect(sy_language language, const char *source, sy_status status,
                        const char *output) {
    static const char *const modes[] = {"optimised", "not optimised", "under stress"};
    sy_module *module = sy_test_compile(language, source);
    uint64_t count = 0;
    for (size_t mode = 0; mode < sizeof modes / sizeof *modes; mode++) {
        sy_options options = sy_default_options();
        options.optimize = mode != 1;
        options.gc.stress = mode == 2;
        sy_test_run run = sy_test_run_module(module, &options);
        if (run.result.status != status || strcmp(run.output, output) != 0) {
            fail_msg("%s: expected %s with \"%.400s\", got %s (%s) with \"%.400s\"\n%.2000s",
                     modes[mode], sy_status_name(status), output, sy_status_name(run.result.status),
                     sy_test_message(&run), run.output, source);
        }
        count = mode == 0 ? run.result.stats.instructions : count;
        assert_int_equal(run.result.stats.instructions, count);
        sy_test_run_free(&run);
    }
    sy_module_free(module);
    return count;
}
