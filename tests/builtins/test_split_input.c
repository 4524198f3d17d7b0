/* However a program's input is split, its run is that of the same bytes given at once. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/chance.h"
#include "tests/support/difference.h"
#include "tests/support/expect.h"

typedef struct {
    uint64_t chance;
    sy_text unread;
    size_t longest_piece;
} splitter;

static size_t read_piece(void *context, char *bytes, size_t capacity) {
    splitter *input = context;
    size_t length = 1 + sy_chance_below(&input->chance, SY_MIN(input->longest_piece, capacity));
    length = SY_MIN(length, input->unread.length);
    memcpy(bytes, input->unread.bytes, length);
    input->unread = (sy_text){input->unread.bytes + length, input->unread.length - length};
    return length;
}

/* Numbers, characters of several bytes and both line ends, with some very long stretches. */
static sy_text generate_input(uint64_t *chance, bool only_numbers) {
    static const char *const numbers[] = {"7", "123456", "0"};
    static const char *const words[] = {"7", "word", "\303\251", "\342\202\254", "\357\273\277"};
    static const char *const spaces[] = {" ", "\n", "\r\n", "\t"};
    char *bytes;
    size_t length;
    FILE *stream = open_memstream(&bytes, &length);
    fputs(sy_chance_one_in(chance, 3) ? "\357\273\277" : "", stream);
    for (size_t left = sy_chance_below(chance, 60); left > 0; left--) {
        const char *word =
            only_numbers ? SY_CHANCE_AMONG(chance, numbers) : SY_CHANCE_AMONG(chance, words);
        const char *piece = left % 2 == 0 ? word : SY_CHANCE_AMONG(chance, spaces);
        size_t longest = sy_chance_one_in(chance, 40) ? 30000 : sy_chance_one_in(chance, 4) * 300U;
        for (size_t count = 1 + sy_chance_below(chance, longest + 1); count > 0; count--) {
            fputs(piece, stream);
        }
    }
    fclose(stream);
    return (sy_text){bytes, length};
}

#define KEEP_ALL(setup, read)                                                          \
    setup "var all = []; for (var x = " read "; x != nil and x != -1; x = " read ") {" \
          "push(all, [x]); if (len(all) > 20) all = []; write(len(str(x))); } write(all);"

static const struct {
    bool needs_numbers;
    const char *source;
} programs[] = {
    {false, KEEP_ALL("", "readLine()")},
    {false, KEEP_ALL("", "readWord()")},
    {true, KEEP_ALL("", "readNumber()")},
    {false, KEEP_ALL("var readers = [readLine, readWord, readByte]; var turn = 0;"
                     "fun next() { turn = turn + 1; return readers[turn % 3](); }",
                     "next()")},
    {false, KEEP_ALL("class Box {} var box = Box(); box.read = readWord;", "box.read()")},
    {false, "fun key(x) { return readWord() or \"\"; } print sortBy([1, 2, 3, 4, 5, 6, 7], key);"},
};

static sy_options generate_options(uint64_t *chance) {
    sy_options options = sy_default_options();
    options.gc.young_bytes = 1024U << sy_chance_below(chance, 8);
    options.optimize = !sy_chance_one_in(chance, 4);
    options.profile = sy_chance_one_in(chance, 4);
    options.trace.steps = sy_chance_one_in(chance, 4) ? 200 : 0;
    if (sy_chance_one_in(chance, 3)) {
        options.limits.heap_bytes = 4000 + sy_chance_below(chance, 60000);
    }
    if (sy_chance_one_in(chance, 3)) {
        options.limits.instructions = sy_chance_below(chance, 4000);
    }
    return options;
}

static void assert_same_run(const sy_test_run *whole, const sy_test_run *split) {
    const sy_result *expected = &whole->result;
    const sy_result *result = &split->result;
    sy_test_agree(whole, split, "split input");
    assert_int_equal(result->status, expected->status);
    assert_int_equal(result->stats.instructions, expected->stats.instructions);
    assert_int_equal(result->stats.peak_heap_bytes, expected->stats.peak_heap_bytes);
    assert_memory_equal(&result->gc, &expected->gc, offsetof(sy_gc_report, total_pause_us));
    assert_int_equal(result->trace.step_count, expected->trace.step_count);
    for (size_t index = 0; index < expected->trace.step_count; index++) {
        assert_int_equal(result->trace.steps[index].count, expected->trace.steps[index].count);
    }
}

static bool append_output(void *context, sy_stream stream, const char *bytes, size_t length) {
    (void)stream;
    return fwrite(bytes, 1, length, context) == length && fflush(context) == 0;
}

/* Gives the program a piece each time that it waits, and sometimes one that it did not wait for. */
static void check_resumed(const sy_test_run *whole, const sy_module *module, sy_options options,
                          splitter input) {
    static char piece[1 << 16];
    sy_test_run run = *whole;
    FILE *output = open_memstream(&run.output, &run.output_length);
    options.host = (sy_host){.context = output, .write = append_output};
    sy_execution *execution = sy_execution_start(module, &options);
    while (sy_chance_one_in(&input.chance, 4) ||
           sy_execution_resume(execution) == SY_EXECUTION_NEEDS_INPUT) {
        size_t length = read_piece(&input, piece, sizeof piece);
        sy_execution_add_input(execution, piece, length);
        if (length == 0) {
            sy_execution_end_input(execution);
        }
    }
    sy_execution_finish(execution, &run.result);
    fclose(output);
    assert_string_equal(run.output, whole->output);
    assert_same_run(whole, &run);
    sy_result_free(&run.result);
    free(run.output);
}

static void test_seeded_splits(void **state) {
    (void)state;
    size_t endings[SY_STATUS_COUNT] = {0};
    for (uint64_t seed = 0; seed < 600; seed++) {
        uint64_t chance = seed;
        size_t number = seed % SY_COUNT_OF(programs);
        sy_text input = generate_input(&chance, programs[number].needs_numbers);
        sy_module *module = sy_test_module(SY_AS_LOX, programs[number].source);
        sy_options options = generate_options(&chance);
        options.input = input.bytes;
        options.input_length = input.length;
        sy_test_run whole = sy_test_run_module(module, &options);
        endings[whole.result.status]++;

        options.input_length = sy_chance_below(&chance, input.length / 4 + 1);
        splitter rest = {chance,
                         {input.bytes + options.input_length, input.length - options.input_length},
                         (size_t)1 << sy_chance_below(&chance, 17)};
        check_resumed(&whole, module, options, rest);
        options.host = (sy_host){.context = &rest, .read = read_piece};
        sy_test_run split = sy_test_run_module(module, &options);
        assert_string_equal(split.transcript, whole.transcript);
        assert_same_run(&whole, &split);

        sy_test_run_free(&split);
        sy_test_run_free(&whole);
        sy_module_free(module);
        free((char *)input.bytes);
    }
    assert_true(endings[SY_OK] > 200);
    assert_true(endings[SY_HEAP_LIMIT] > 10 && endings[SY_INSTRUCTION_LIMIT] > 10);
}

static void test_a_run_that_is_finished_while_it_waits_is_cancelled_there(void **state) {
    (void)state;
    char *text;
    size_t length;
    FILE *output = open_memstream(&text, &length);
    sy_options options = sy_default_options();
    options.host = (sy_host){.context = output, .write = append_output};
    sy_module *module = sy_test_module(SY_AS_LOX, "write(\"Name? \");\nprint readLine();");
    sy_execution *execution = sy_execution_start(module, &options);
    assert_int_equal(sy_execution_resume(execution), SY_EXECUTION_NEEDS_INPUT);
    assert_string_equal(text, "Name? ");
    sy_execution_add_input(execution, "Ad", 2);
    assert_int_equal(sy_execution_resume(execution), SY_EXECUTION_NEEDS_INPUT);
    sy_result result;
    sy_execution_finish(execution, &result);
    assert_int_equal(result.status, SY_CANCELLED);
    assert_int_equal(result.errors.items[0].line, 2);
    sy_result_free(&result);

    sy_execution_finish(sy_execution_start(module, &options), &result);
    assert_int_equal(result.status, SY_CANCELLED);
    assert_int_equal(result.stats.instructions, 0);
    sy_result_free(&result);
    sy_module_free(module);
    fclose(output);
    free(text);
}

static bool refuse_to_go_on(void *context) {
    (void)context;
    return false;
}

static void test_a_program_that_waits_often_is_still_polled(void **state) {
    (void)state;
    sy_options options = sy_default_options();
    options.host.poll = refuse_to_go_on;
    sy_module *module = sy_test_module(SY_AS_LOX, "while (true) readByte();");
    sy_execution *execution = sy_execution_start(module, &options);
    for (int fed = 0; sy_execution_resume(execution) == SY_EXECUTION_NEEDS_INPUT; fed++) {
        assert_true(fed < 250000);
        sy_execution_add_input(execution, "x", 1);
    }
    sy_result result;
    sy_execution_finish(execution, &result);
    assert_int_equal(result.status, SY_CANCELLED);
    sy_result_free(&result);
    sy_module_free(module);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_seeded_splits),
        cmocka_unit_test(test_a_run_that_is_finished_while_it_waits_is_cancelled_there),
        cmocka_unit_test(test_a_program_that_waits_often_is_still_polled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
