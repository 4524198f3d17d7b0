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
    assert_string_equal(split->transcript, whole->transcript);
    assert_int_equal(result->stats.instructions, expected->stats.instructions);
    assert_int_equal(result->stats.peak_heap_bytes, expected->stats.peak_heap_bytes);
    assert_memory_equal(&result->gc, &expected->gc, offsetof(sy_gc_report, total_pause_us));
    assert_int_equal(result->trace.step_count, expected->trace.step_count);
    for (size_t index = 0; index < expected->trace.step_count; index++) {
        assert_int_equal(result->trace.steps[index].count, expected->trace.steps[index].count);
    }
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
        options.host = (sy_host){.context = &rest, .read = read_piece};
        sy_test_run split = sy_test_run_module(module, &options);
        assert_same_run(&whole, &split);

        sy_test_run_free(&split);
        sy_test_run_free(&whole);
        sy_module_free(module);
        free((char *)input.bytes);
    }
    assert_true(endings[SY_OK] > 200);
    assert_true(endings[SY_HEAP_LIMIT] > 10 && endings[SY_INSTRUCTION_LIMIT] > 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_seeded_splits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
