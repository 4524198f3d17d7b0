/* Input, output, exit, the clock and random numbers. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/expect.h"

typedef struct {
    sy_text unread;
    size_t piece_bytes;
} trickle;

static size_t read_piece(void *context, char *bytes, size_t capacity) {
    trickle *input = context;
    size_t length = SY_MIN(input->piece_bytes, input->unread.length);
    length = SY_MIN(length, capacity);
    memcpy(bytes, input->unread.bytes, length);
    input->unread = (sy_text){input->unread.bytes + length, input->unread.length - length};
    return length;
}

/* The input gives the same transcript and count whole, and however the host cuts it up. */
static void expect_reading(sy_dialect dialect, const char *input, const char *source,
                           const char *expected) {
    sy_options options = sy_default_options();
    options.input = input;
    options.input_length = strlen(input);
    uint64_t instructions = sy_expect_under(options, dialect, source, expected);
    for (size_t piece_bytes = 1; piece_bytes < 200000; piece_bytes *= 3) {
        options.input_length = SY_MIN(piece_bytes / 2, strlen(input));
        trickle rest = {{input + options.input_length, strlen(input) - options.input_length},
                        piece_bytes};
        options.host = (sy_host){.context = &rest, .read = read_piece};
        sy_test_run run = sy_test_run_as(dialect, source, options);
        assert_string_equal(run.transcript, expected);
        assert_int_equal(run.result.stats.instructions, instructions);
        sy_test_run_free(&run);
    }
}

#define READ_ALL(builtin)                                                                  \
    "var all = []; for (var x = " builtin "(); x != nil; x = " builtin "()) push(all, x);" \
    "write(all); write(" builtin "());"

static void test_lines(void **state) {
    (void)state;
    expect_reading(SY_AS_LOX, "", READ_ALL("readLine"), "[]nil");
    expect_reading(SY_AS_LOX, "a b\r\n\n\r\nlast", READ_ALL("readLine"),
                   "[\"a b\", \"\", \"\", \"last\"]nil");
    expect_reading(SY_AS_LOX, "a\n", READ_ALL("readLine"), "[\"a\"]nil");
}

static void test_words_numbers_and_bytes(void **state) {
    (void)state;
    expect_reading(SY_AS_LOX, " one\ttwo\r\n\n three \n", READ_ALL("readWord"),
                   "[\"one\", \"two\", \"three\"]nil");
    expect_reading(SY_AS_LOX, "1 -2.5\r\n+3e2 9007199254740993", READ_ALL("readNumber"),
                   "[1, -2.5, 300, 9007199254740992]nil");
    expect_reading(SY_AS_LOX_WITH_INTS, "-9223372036854775808 9007199254740993 0.5\n",
                   READ_ALL("readNumber"), "[-9223372036854775808, 9007199254740993, 0.5]nil");
    expect_reading(SY_AS_LOX, "1 2,5", READ_ALL("readNumber"),
                   "! readNumber() needs a number in the input, but found \"2,5\".");
    expect_reading(SY_AS_LOX, "7 rest\nw\xFF",
                   "write([readNumber(), readLine(), readByte(), readByte(), readByte()]);",
                   "[7, \" rest\", 119, 255, -1]");
}

static void test_a_byte_order_mark_is_not_text(void **state) {
    (void)state;
    expect_reading(SY_AS_LOX, "\357\273\2771\n", READ_ALL("readNumber"), "[1]nil");
    expect_reading(SY_AS_LOX, "\357\273\277\r\n1", READ_ALL("readNumber"), "[1]nil");
    expect_reading(SY_AS_LOX, "\357\273\277", READ_ALL("readLine"), "[]nil");
    expect_reading(SY_AS_LOX, "\357\273\277a\n\357\273\277b", READ_ALL("readLine"),
                   "[\"a\", \"\357\273\277b\"]nil");
    expect_reading(SY_AS_LOX, "\357\273\277", "write(readByte());", "239");
}

static size_t read_endlessly(void *context, char *bytes, size_t capacity) {
    memset(bytes, *(const char *)context, capacity);
    return capacity;
}

static void test_long_input_counts_against_the_limits(void **state) {
    (void)state;
    static char input[300001];
    memset(input, ' ', 100000);
    memset(input + 100000, 'a', 200000);
    expect_reading(SY_AS_LOX, input, "write(len(readLine()));", "300000");
    expect_reading(SY_AS_LOX, input, "write(len(readWord()));", "200000");

    sy_options options = sy_default_options();
    options.limits.heap_bytes = 1 << 20;
    options.limits.instructions = 100000;
    options.host = (sy_host){.context = " ", .read = read_endlessly};
    sy_expect_under(options, SY_AS_LOX, "readLine();", "! heap_limit");
    sy_expect_under(options, SY_AS_LOX, "readWord();", "! instruction_limit");
}

static bool count_written(void *context, sy_stream stream, const char *bytes, size_t length) {
    (void)stream, (void)bytes;
    *(size_t *)context += length;
    return true;
}

static size_t answer_with_written(void *context, char *bytes, size_t capacity) {
    (void)capacity;
    bytes[0] = (char)*(size_t *)context;
    return 1;
}

static void test_a_prompt_is_written_before_input_is_awaited(void **state) {
    (void)state;
    size_t written = 0;
    sy_options options = sy_default_options();
    options.host =
        (sy_host){.context = &written, .write = count_written, .read = answer_with_written};
    sy_module *module = sy_test_module(SY_AS_LOX, "write(\"name? \"); exit(readByte());");
    sy_result result;
    sy_run(module, &options, &result);
    assert_int_equal(result.exit_code, strlen("name? "));
    sy_result_free(&result);
    sy_module_free(module);
}

static void test_output_is_cut_at_the_exact_byte_over_both_streams(void **state) {
    (void)state;
    const char *source = "write(12); eprint(\"ab\"); print [1]; print 3;";
    const char *const cuts[] = {"",
                                "1",
                                "12",
                                "12<err>a",
                                "12<err>ab",
                                "12<err>ab\n",
                                "12<err>ab\n<out>[",
                                "12<err>ab\n<out>[1",
                                "12<err>ab\n<out>[1]",
                                "12<err>ab\n<out>[1]\n",
                                "12<err>ab\n<out>[1]\n3"};
    sy_options options = sy_default_options();
    for (options.limits.output_bytes = 0; options.limits.output_bytes < SY_COUNT_OF(cuts);
         options.limits.output_bytes++) {
        sy_expect_under(options, SY_AS_LOX, source,
                        sy_test_format("%s! output_limit", cuts[options.limits.output_bytes]));
    }
    sy_expect_under(options, SY_AS_LOX, source, "12<err>ab\n<out>[1]\n3\n");
}

static void test_output_larger_than_the_buffer_keeps_its_order(void **state) {
    (void)state;
    static char expected[70003];
    memset(expected, 'b', sizeof expected - 1);
    expected[0] = expected[sizeof expected - 2] = 'a';
    sy_expect(SY_AS_LOX,
              "write(\"a\"); write(repeat(\"b\", 40000));"
              "for (var i = 0; i < 10000; i = i + 1) write(\"bbb\"); write(\"a\");",
              expected);
}

static void test_output_that_cannot_be_paid_for_is_not_printed(void **state) {
    (void)state;
    const char *const sources[] = {"print 1; print repeat(\"a\", 6400);",
                                   "print 1; print [0] * 100;"};
    for (size_t index = 0; index < SY_COUNT_OF(sources); index++) {
        sy_options options = sy_default_options();
        sy_test_run whole = sy_test_run_as(SY_AS_LOX, sources[index], options);
        options.limits.instructions = whole.result.stats.instructions;
        sy_expect_under(options, SY_AS_LOX, sources[index], whole.transcript);
        options.limits.instructions--;
        assert_int_equal(
            sy_expect_under(options, SY_AS_LOX, sources[index], "1\n! instruction_limit"),
            options.limits.instructions);
        sy_test_run_free(&whole);
    }
}

static void test_exit_keeps_the_output_so_far(void **state) {
    (void)state;
    sy_expect_program("write(1); exit(); write(2);", "1");
    sy_expect_program("write(1); exit(255); write(2);", "1! exit 255");
}

static void test_the_seed_fixes_random_numbers(void **state) {
    (void)state;
    sy_options options = sy_default_options();
    sy_expect_under(options, SY_AS_LOX, "print random(); print random();",
                    "0.8833108082136426\n0.43152799704850997");
    options.seed = 1;
    sy_expect_under(options, SY_AS_LOX, "print random();", "0.5665615751722809");
}

static size_t read_late(void *context, char *bytes, size_t capacity) {
    (void)context, (void)bytes, (void)capacity;
    usleep(300000);
    return 0;
}

static void test_the_clock(void **state) {
    (void)state;
    sy_options options = sy_default_options();
    options.counted_clock = true;
    sy_expect_under(options, SY_AS_ASSEMBLY, "PUSH_NIL\nCALL_BUILTIN clock 0\nPRINT\n", "6.6e-8");

    options = sy_default_options();
    options.spent_us = 5000000;
    options.host.read = read_late;
    sy_test_run run =
        sy_test_run_as(SY_AS_LOX,
                       "var start = clock(); readLine();"
                       "write([start >= 5, clock() > start, clock() - start < 0.25]);",
                       options);
    assert_string_equal(run.transcript, "[true, true, true]");
    sy_test_run_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lines),
        cmocka_unit_test(test_words_numbers_and_bytes),
        cmocka_unit_test(test_a_byte_order_mark_is_not_text),
        cmocka_unit_test(test_long_input_counts_against_the_limits),
        cmocka_unit_test(test_a_prompt_is_written_before_input_is_awaited),
        cmocka_unit_test(test_output_is_cut_at_the_exact_byte_over_both_streams),
        cmocka_unit_test(test_output_larger_than_the_buffer_keeps_its_order),
        cmocka_unit_test(test_output_that_cannot_be_paid_for_is_not_printed),
        cmocka_unit_test(test_exit_keeps_the_output_so_far),
        cmocka_unit_test(test_the_seed_fixes_random_numbers),
        cmocka_unit_test(test_the_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
