/* POST /v1/judge, as its users meet it. */
#include "protocol/json/writer.h"
#include "tests/support/expect.h"
#include "tests/support/http.h"
#include "tests/support/judge_server.h"

#include <unistd.h>

#define LOX(source) "'language': 'lox', 'source': '" source "'"
#define DOUBLER LOX("print readNumber() * 2;")
#define CHECKED_BY(source) "{'expected': '', 'checker': {'mode': 'program', " LOX(source) "}}"
#define SAY(text) "print \\'" text "\\';"
#define CAT LOX("var line; while ((line = readLine()) != nil) print line;")

static void test_each_way_of_ending_has_its_verdict_and_feedback(void **state) {
    (void)state;
    sy_judge_server_start("");
    const sy_judge_result *result = sy_judge_ask(
        "{" LOX("var n = readNumber(); var all = [];\\n"
                "fun fail() { return -nil; }\\n"
                "fun dive() { dive(); }\\n"
                "if (n == 2) fail(); if (n == 3) exit(3); while (n == 4) {}\\n"
                "while (n == 5) push(all, [n]); if (n == 6) dive(); while (n == 7) print n;\\n"
                "print n;") ", 'limits': {'instructions': 1e6, 'heap_bytes': 1e5, 'call_depth': "
                            "20, 'output_bytes': 99},"
                            " 'tests': [{'stdin': '0', 'expected': '0', 'hint': 'Unseen.'},"
                            " {'stdin': '1', 'expected': '1\\t2', 'hint': 'Count\\u001b.', "
                            "'failed_points': 0.25},"
                            " {'stdin': '2', 'expected': ''}, {'stdin': '3', 'expected': ''},"
                            " {'stdin': '4', 'expected': '', 'limits': {'instructions': 5000}},"
                            " {'stdin': '5', 'expected': ''}, {'stdin': '6', 'expected': ''},"
                            " {'stdin': '7', 'expected': ''}]}");
    assert_marks(result, "accepted wrong_answer runtime_error runtime_error instruction_limit "
                         "heap_limit stack_limit output_limit = 1.25/8");
    assert_int_equal(result->verdict, SY_WRONG_ANSWER);
    assert_null(strstr(sy_judge_feedback(result, 0), "Unseen"));
    static const char *const feedback[] = {
        " of 1,000,000 instructions and ",
        "line 1, column 2.\n  expected \"1\\t2\"\n  got      \"1\"\n",
        "error at line 2.\nOperand must be a number.\n  in fail, line 2\n  in script, line 4\n",
        "exited with code 3.",
        "limit of 5,000 instructions at line 4.\nUsed 5,000 of 5,000 instructions",
        "limit of 100,000 bytes of heap at line 5",
        "  in dive, line 3\n  and 12 more calls\n  in script, line 5\n",
        "limit of 99 bytes of output",
    };
    for (size_t test = 0; test < SY_COUNT_OF(feedback); test++) {
        assert_contains(sy_judge_feedback(result, test), feedback[test]);
    }
    assert_contains(sy_judge_feedback(result, 1), "Hint: Count\\x1b.\n");
}

static void test_a_program_that_does_not_compile_earns_nothing(void **state) {
    (void)state;
    sy_judge_server_start("");
    const sy_judge_result *result = sy_judge_ask(
        "{" LOX("print 1;\\nprint;") ", 'stop_at_first_failure': true, 'tests': ["
                                     "{'expected': '', 'failed_points': 1}, {'expected': ''}]}");
    assert_marks(result, "compile_error compile_error = 0/2");
    assert_int_equal(result->errors.count, 1);
    assert_contains(sy_judge_feedback(result, 1), "compile at line 2.\nError at ';'");
    assert_marks(
        sy_judge_ask("{'language': 'bytecode', 'source': 'AAAA', 'tests': [{'expected': ''}]}"),
        "invalid_bytecode = 0/1");
}

static void test_feedback_passes_on_hints_and_warnings(void **state) {
    (void)state;
    sy_judge_server_start("");
    const sy_judge_result *result =
        sy_judge_ask("{" LOX("var i = 0\\nprint i;") ", 'tests': [{'expected': ''}]}");
    assert_contains(sy_judge_feedback(result, 0), "compile at line 1.\n");
    assert_contains(sy_judge_feedback(result, 0), "Hint: Line 1 needs a ';'");
    assert_int_equal(result->errors.items[0].reference_line, 2);

    result =
        sy_judge_ask("{'language': 'assembly', 'source': '.line 30\\nPUSH 1.5\\nDUP\\nIADD\\n.func "
                     "main 0\\n.end', 'tests': [{'expected': ''}, {'expected': ''}]}");
    assert_contains(sy_judge_feedback(result, 1), "at line 30 (assembly line 4).\n");
    assert_contains(sy_judge_feedback(result, 1), "Hint: For floats, use ADD");
    assert_contains(sy_judge_feedback(result, 1),
                    "Warning at line 5: The function main is never called.\nHint: ");
    assert_int_equal(result->warnings.count, 1);
    assert_int_equal(result->tests[1].run.result.warnings.count, 0);
}

static void test_feedback_explains_a_wrong_number(void **state) {
    (void)state;
    static const struct {
        const char *output;
        const char *expected;
        const char *checker;
        const char *feedback;
    } cases[] = {
        {"a 2.5", "a 2", "'tokens', 'float_tolerance': 1e-6",
         "off by 0.5, a relative error of 0.25. The tolerance is 1e-06 absolute or 1e-06 "
         "relative.\nUsed"},
        {"0.5", "0", "'tokens', 'float_absolute_tolerance': 0.1",
         "off by 0.5. The tolerance is 0.1 absolute.\n"},
        {"1 41 2", "1 42 2", "'lines'",
         "off by 1, a relative error of 0.0238095. There is no tolerance"},
        {"2", "2.00", "'tokens'", "has the right value. There is no tolerance"},
        {"1 -0", "1 0", "'lines'", "Hint: -0 is a float's negative zero"},
        {"-0.00", "0.00", "'exact'", "Hint: -0 is"},
        {"9007199254740992", "9007199254740993", "'tokens'", "off by 1, a"},
        {"9007199254740992", "9007199254740993", "'lines'", "past 2^53"},
        {"1.5511210043330986e+25", "15511210043330985984000000", "'lines'", "past 2^53"},
        {"7", "9007199254740993", "'lines'", "as expected.\nUsed"},
        {"1 ", "1", "'exact'", "\"\nUsed"},
        {"x", "1", "'lines'", "\"x\"\nUsed"},
    };
    sy_judge_server_start("");
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        const sy_judge_result *result = sy_judge_ask(
            "{" CAT ", 'checker': {'mode': %s}, 'tests': [{'stdin': '%s', 'expected': '%s'}]}",
            cases[index].checker, cases[index].output, cases[index].expected);
        assert_contains(sy_judge_feedback(result, 0), cases[index].feedback);
    }
}

static void test_every_test_gets_the_same_clock_and_random_numbers(void **state) {
    (void)state;
    sy_judge_server_start("");
    const sy_judge_result *result =
        sy_judge_ask("{" LOX("for (var i = 0; i < 99999; i = i + 1) {} print clock(); print "
                             "random();") ", 'seed': 5, 'tests': [{'expected': ''}, {'expected': "
                                          "''}]}");
    assert_string_equal(sy_buffer_string(&result->tests[0].run.output[SY_STDOUT]),
                        sy_buffer_string(&result->tests[1].run.output[SY_STDOUT]));
}

static void test_data_need_not_be_utf8(void **state) {
    (void)state;
    sy_judge_server_start("");
    const sy_judge_result *result =
        sy_judge_ask("{" CAT ", 'tests': [{'stdin_base64': '/wA=', 'expected_base64': '/wA='},"
                     " {'stdin_base64': '/wA=', 'expected_base64': '/gA='}]}");
    assert_marks(result, "accepted wrong_answer = 1/2");
    assert_contains(sy_judge_feedback(result, 1), "\"\\xfe\\x00\"\n  got      \"\\xff\\x00\"");
}

static void test_cost_lowers_the_score_and_not_the_verdict(void **state) {
    (void)state;
    sy_judge_server_start("");
    const sy_judge_result *result = sy_judge_ask("{" LOX(
        "for (var i = readNumber(); i > 0; i = i - 1) {}") ", 'cost': [{'instructions': "
                                                           "1000, 'share': 1}, {'instructions': "
                                                           "50000, 'share': 0.5}], 'tests': "
                                                           "[{'stdin': '1', "
                                                           "'expected': ''}, {'stdin': '1000', "
                                                           "'expected': ''}, {'stdin': '50000', "
                                                           "'expected': ''}]}");
    assert_marks(result, "accepted accepted accepted = 1.5/3");
    assert_contains(sy_judge_feedback(result, 1),
                    "earns 50% of its points. For 100%, use at most 1,000 instructions.");
}

static void test_a_checker_program_gives_shares_and_messages(void **state) {
    (void)state;
    sy_judge_server_start("");
    const sy_judge_result *result =
        sy_judge_ask("{" LOX("") ", 'tests': [" CHECKED_BY(SAY("accepted")) "," CHECKED_BY(SAY(
            "accepted 0.5")) "," CHECKED_BY(SAY("wrong_answer") "print chr(27);") ","
                                                                                  "{'expected': "
                                                                                  "'', 'checker': "
                                                                                  "{'mode': "
                                                                                  "'program', "
                                                                                  "'language': "
                                                                                  "'assembly', "
                                                                                  "'source': "
                                                                                  "'LOADCONST "
                                                                                  "\\'wrong_answer "
                                                                                  "0.25\\'\\nPRINT'"
                                                                                  "}}]}");
    assert_marks(result, "accepted accepted wrong_answer wrong_answer = 1.75/4");
    assert_contains(sy_judge_feedback(result, 2), "\\x1b\n");
}

static void test_a_failing_checker_is_never_a_mark(void **state) {
    (void)state;
    sy_judge_server_start("--max-open-instructions 100000");
    static const char *const cases[][2] = {
        {CHECKED_BY("print"), "The checker fails to compile"},
        {CHECKED_BY(SAY("accepted") "nil();"), "The checker stopped with an error"},
        {CHECKED_BY(SAY("accepted") "exit(1);"), "The checker exited with code 1"},
        {CHECKED_BY("while (true) {}"), "The checker went over its limit of 100,000"},
        {CHECKED_BY(SAY("fine")), "It printed: fine"},
        {CHECKED_BY(""), "The checker must first print"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        const sy_judge_result *result =
            sy_judge_ask("{" LOX("") ", 'tests': [%s]}", cases[index][0]);
        assert_marks(result, "checker_error = 0/1 not graded");
        assert_contains(sy_judge_feedback(result, 0), cases[index][1]);
    }
    assert_marks(sy_judge_ask("{" LOX("nil();") ", 'tests': [%s]}", cases[0][0]),
                 "runtime_error = 0/1");
}

static void test_ten_megabytes_in_and_out_get_a_short_reply(void **state) {
    (void)state;
    sy_judge_server_start("");
    sy_buffer data = {0};
    for (int line = 0; line < 100000; line++) {
        sy_buffer_format(&data, "%099d\\n", line);
    }
    const char *text = sy_buffer_string(&data);
    const char *endings[] = {"", "more"};
    for (size_t index = 0; index < 2; index++) {
        const sy_judge_result *result = sy_judge_ask(
            "{" CAT
            ", 'limits': {'output_bytes': 1e7}, 'tests': [{'stdin': '%s', 'expected': '%s%s'}]}",
            text, text, endings[index]);
        assert_marks(result, index == 0 ? "accepted = 1/1" : "wrong_answer = 0/1");
        assert_int_equal(result->tests[0].difference.line, index == 0 ? 0 : 100001);
        assert_int_equal(result->tests[0].run.output[SY_STDOUT].length, SY_ECHOED_OUTPUT_BYTES);
        assert_int_equal(result->tests[0].output_omitted[SY_STDOUT], 10000000 - 2048);
    }
    sy_buffer_free(&data);
}

static const sy_judged *post_tests(size_t count, const char *fields) {
    sy_buffer json = {0};
    sy_buffer_format(&json, "{%s, 'tests': [", fields);
    for (size_t index = 0; index < count; index++) {
        sy_buffer_format(&json, "%s{'stdin': '%zu', 'expected': '%zu'}", index == 0 ? "" : ",",
                         index, 2 * index);
    }
    sy_buffer_append_string(&json, "]}");
    sy_buffer body = sy_test_quoted(sy_buffer_string(&json));
    const sy_judged *judged = sy_judge_post(sy_buffer_bytes(&body));
    sy_buffer_free(&json);
    sy_buffer_free(&body);
    return judged;
}

#define FULL_CEILINGS DOUBLER ", 'limits': {'instructions': 2e10, 'heap_bytes': 536870912}"

static void test_an_open_server_keeps_its_limits(void **state) {
    (void)state;
    sy_judge_server_start("--queue-limit 4");
    assert_true(post_tests(1000, DOUBLER)->result.score == 1000);
    assert_contains(post_tests(1001, DOUBLER)->text, "`tests` holds 1001 items");
    assert_contains(post_tests(1, FULL_CEILINGS)->text,
                    "`limits.instructions` is over the ceiling");
    assert_int_equal(post_tests(1, DOUBLER ", 'stdin': ''")->status, 400);
}

static void test_a_private_server_lifts_them(void **state) {
    (void)state;
    assert_refused("stackyardd --private --listen 127.0.0.1:0", 64, "needs --listen unix:PATH");
    sy_judge_server_start("--private --max-open-instructions 100");
    const sy_judge_result *result = &post_tests(1001, FULL_CEILINGS)->result;
    assert_true(result->graded && result->score == 1001);
}

static void test_a_private_server_can_keep_one_problem(void **state) {
    (void)state;
    assert_refused("stackyardd --problem p.json", 64, "needs --private");
    assert_refused("stackyardd --private --listen unix:s --problem p.json", 1, "No such file");
    sy_scratch_write("p.json", "{\"tests\": [{\"expectd\": \"\"}]}");
    assert_refused("stackyardd --private --listen unix:s --problem p.json", 1, "tests[0].expectd");
    sy_scratch_write("p.json", "{\"tests\": [{\"stdin\": \"2\", \"expected\": \"4\"}]}");
    sy_judge_server_start("--private --problem p.json");
    assert_int_equal(remove("p.json"), 0);
    assert_true(sy_judge_ask("{" DOUBLER "}")->score == 1);
    assert_true(sy_judge_ask("{'language': 'lox', 'source': 'print 5;'}")->score == 0);
    assert_int_equal(post_tests(1, DOUBLER)->status, 400);
}

#define WRITE_TESTS(count)                                                              \
    "(echo '{\"tests\": ['; yes '{\"expected\": \"\"},' | head -n $((" count " - 1)); " \
    "echo '{\"expected\": \"\"}]}') > p.json"

static int announce_body(const sy_test_server *server, size_t length) {
    int connection = sy_test_connect(server);
    sy_test_send(connection, sy_test_format("POST /v1/judge HTTP/1.1\r\nHost: a\r\nExpect: "
                                            "100-continue\r\nContent-Length: %zu\r\n\r\n",
                                            length));
    int status = sy_test_receive(connection).status;
    close(connection);
    return status;
}

static void test_a_private_server_has_limits_of_its_own(void **state) {
    (void)state;
    assert_refused(WRITE_TESTS("100001") "; stackyardd --private --listen unix:s --problem p.json",
                   1, "the limit is 100000");
    assert_shell(WRITE_TESTS("100000"), 0, "", "");
    const sy_test_server *server =
        sy_judge_server_start("--private --problem p.json --memory-budget 16GiB");
    assert_int_equal(announce_body(server, 1 << 30), 100);
    assert_int_equal(announce_body(server, (1 << 30) + 1), 413);
}

/* ---- The manual ---- */

/* The text of the next fenced block of that kind. */
static sy_bytes next_block(const char **manual, const char *fence) {
    const char *start = strstr(*manual, fence);
    assert_non_null(start);
    start += strlen(fence);
    *manual = strstr(start, "```");
    assert_non_null(*manual);
    return (sy_bytes){start, (size_t)(*manual - start)};
}

static void expect_part(json_t *part, json_t *whole) {
    const char *key = NULL;
    json_t *value = NULL;
    if (json_is_object(part)) {
        json_object_foreach(part, key, value) {
            expect_part(value, json_object_get(whole, key));
        }
    } else if (json_is_array(part)) {
        assert_int_equal(json_array_size(part), json_array_size(whole));
        for (size_t index = 0; index < json_array_size(part); index++) {
            expect_part(json_array_get(part, index), json_array_get(whole, index));
        }
    } else {
        assert_true(json_equal(part, whole));
    }
}

static void test_the_examples_in_the_manual(void **state) {
    (void)state;
    sy_judge_server_start("");
    const char *manual = sy_shell("cat \"$REPOSITORY/docs/integrator/judge.md\"").out;
    const char *rest = manual;
    for (int example = 0; example < 2; example++) {
        json_t *reply = json_loads(sy_judge_post(next_block(&rest, "```json\n"))->text, 0, NULL);
        sy_bytes shown = next_block(&rest, "```json\n");
        json_t *part = json_loadb(shown.bytes, shown.length, 0, NULL);
        expect_part(part, reply);
        json_decref(part);
        json_decref(reply);
    }
    sy_bytes cost = next_block(&rest, "```json\n");
    assert_marks(sy_judge_ask("%.*s, " LOX("") ", 'tests': [{'expected': ''}]}",
                              (int)(cost.length - strlen("}\n")), cost.bytes),
                 "accepted = 1/1");

    sy_buffer source = {0};
    sy_json_text(&source, NULL, next_block(&manual, "```lox\n"));
    const sy_judge_result *result = sy_judge_ask(
        "{" CAT ", 'checker': {'mode': 'program', 'language': 'lox', 'source': %s}, 'tests': ["
        "{'stdin': '4.0', 'expected': '4'}, {'stdin': '5', 'expected': '4'}, {'expected': '4'}]}",
        sy_buffer_string(&source));
    assert_marks(result, "accepted wrong_answer wrong_answer = 1.25/3");
    assert_contains(sy_judge_feedback(result, 2), "Print one number.");
    sy_buffer_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_JUDGE_TEST(test_each_way_of_ending_has_its_verdict_and_feedback),
        SY_JUDGE_TEST(test_a_program_that_does_not_compile_earns_nothing),
        SY_JUDGE_TEST(test_feedback_passes_on_hints_and_warnings),
        SY_JUDGE_TEST(test_feedback_explains_a_wrong_number),
        SY_JUDGE_TEST(test_every_test_gets_the_same_clock_and_random_numbers),
        SY_JUDGE_TEST(test_data_need_not_be_utf8),
        SY_JUDGE_TEST(test_cost_lowers_the_score_and_not_the_verdict),
        SY_JUDGE_TEST(test_a_checker_program_gives_shares_and_messages),
        SY_JUDGE_TEST(test_a_failing_checker_is_never_a_mark),
        SY_JUDGE_TEST(test_ten_megabytes_in_and_out_get_a_short_reply),
        SY_JUDGE_TEST(test_an_open_server_keeps_its_limits),
        SY_JUDGE_TEST(test_a_private_server_lifts_them),
        SY_JUDGE_TEST(test_a_private_server_can_keep_one_problem),
        SY_JUDGE_TEST(test_the_examples_in_the_manual),
        SY_JUDGE_TEST(test_a_private_server_has_limits_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
