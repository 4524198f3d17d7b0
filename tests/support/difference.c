#include "tests/support/difference.h"

#include <inttypes.h>
#include <string.h>

#include "tests/support/modules.h"
#include "vm/support/base.h"

static size_t common_output(const sy_test_run *first, const sy_test_run *second) {
    size_t length = 0;
    while (length < SY_MIN(first->output_length, second->output_length) &&
           first->output[length] == second->output[length]) {
        length++;
    }
    return length;
}

static bool same_place(const sy_error *first, const sy_error *second) {
    bool same = first->line == second->line && first->column == second->column &&
                first->trace_count == second->trace_count &&
                first->trace_omitted == second->trace_omitted;
    for (size_t index = 0; same && index < first->trace_count; index++) {
        same = first->trace[index].line == second->trace[index].line &&
               strcmp(first->trace[index].function, second->trace[index].function) == 0;
    }
    return same;
}

const char *sy_test_difference(const sy_test_run *first, const sy_test_run *second) {
    const sy_result *one = &first->result;
    const sy_result *other = &second->result;
    if (common_output(first, second) < SY_MIN(first->output_length, second->output_length)) {
        return "output";
    }
    if (one->status == SY_HEAP_LIMIT || other->status == SY_HEAP_LIMIT) {
        return NULL;
    }
    if (one->status != other->status || one->exit_code != other->exit_code) {
        return "status";
    }
    if (first->output_length != second->output_length ||
        first->error_output_length != second->error_output_length ||
        memcmp(first->error_output, second->error_output, first->error_output_length) != 0) {
        return "output";
    }
    if (one->stats.instructions != other->stats.instructions) {
        return "count";
    }
    if (one->stats.max_call_depth != other->stats.max_call_depth) {
        return "call depth";
    }
    if (strcmp(sy_test_message(first), sy_test_message(second)) != 0) {
        return "message";
    }
    /* Fast paths may run on a little past the instruction limit, so that has no exact place. */
    bool has_place = one->errors.count > 0 && one->status != SY_INSTRUCTION_LIMIT;
    return has_place && !same_place(one->errors.items, other->errors.items) ? "place" : NULL;
}

static void describe(const char *title, const sy_test_run *run, size_t from) {
    const sy_result *result = &run->result;
    print_error("%s: %s after %" PRIu64 ", line %u, \"%s\"; output from byte %zu: %.80s\n", title,
                sy_status_name(result->status), result->stats.instructions,
                result->errors.count == 0 ? 0 : result->errors.items[0].line, sy_test_message(run),
                from, run->output + from);
}

void sy_test_agree(const sy_test_run *expected, const sy_test_run *run, const char *description) {
    const char *difference = sy_test_difference(expected, run);
    if (difference != NULL) {
        describe("expected", expected, common_output(expected, run));
        describe("got", run, common_output(expected, run));
        fail_msg("The %s differs: %s", difference, description);
    }
}

static void check_profile(const sy_result *result) {
    uint64_t total = 0;
    for (size_t index = 0; index < result->profile.function_count; index++) {
        total += result->profile.functions[index].instructions;
    }
    assert_int_equal(total, result->stats.instructions);
}

/* The number chooses the extras, so that an input is always run in the same way. */
static void compare_runs(const sy_module *module, size_t number) {
    static const char input[] = "3 -2.5 word\r\nline\n";
    sy_options options = sy_default_options();
    options.limits = (sy_limits){5000, 1 << 18, 50, 4096, SY_UNLIMITED};
    options.gc.young_bytes = SY_MINIMUM_YOUNG_BYTES;
    options.input = input;
    options.input_length = sizeof input - 1;
    options.counted_clock = true;
    options.optimize = false;
    sy_test_run plain = sy_test_run_module(module, &options);
    options.optimize = true;
    options.gc.stress = number % 4 == 0;
    options.profile = number % 8 == 1;
    options.trace.from = number % 100;
    options.trace.steps = number % 8 == 2 ? 10 : 0;
    sy_test_run optimised = sy_test_run_module(module, &options);
    if (options.profile) {
        check_profile(&optimised.result);
    }
    assert_int_not_equal(plain.result.status, SY_INTERNAL_ERROR);
    assert_true(optimised.result.stats.peak_heap_bytes <= options.limits.heap_bytes);
    sy_test_agree(&plain, &optimised, "optimised and not");
    sy_test_run_free(&plain);
    sy_test_run_free(&optimised);
}

void sy_test_any_program(sy_language language, const char *bytes, size_t length) {
    bool is_source = language != SY_LANGUAGE_BYTECODE;
    sy_module *module = NULL;
    sy_errors errors = {0};
    sy_status status = sy_compile(language, bytes, length, &module, &errors);
    assert_int_equal(errors.count > 0, status != SY_OK);
    sy_errors_free(&errors);
    if (status != SY_OK) {
        assert_int_equal(status, is_source ? SY_COMPILE_ERROR : SY_INVALID_BYTECODE);
        return;
    }
    if (is_source) {
        sy_test_round_trips(module);
    } else { /* only our own modules are promised to assemble back to the same bytes */
        sy_listing listing;
        assert_int_equal(sy_module_disassemble(module, &listing), SY_OK);
        sy_listing_free(&listing);
        sy_module_free(sy_test_reloaded(module));
    }
    compare_runs(module, length);
    sy_module_free(module);
}
