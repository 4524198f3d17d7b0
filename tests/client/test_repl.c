/* stackyard repl, from a pipe and at a terminal. */
#include "tests/support/pseudo_terminal.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"

#define COUNTER "fun make() { var n = 0; fun next() { n = n + 1; return n; } return next; }"
#define CONTROL_C "\003"
#define CONTROL_D "\004"
#define UP_ARROW "\033[A"

/* Types at the next prompt, and expects the reply on a line of its own. */
static void enter(sy_pseudo_terminal *terminal, const char *keys, const char *reply) {
    sy_pseudo_terminal_expect(terminal, "> ");
    sy_pseudo_terminal_type(terminal, keys);
    sy_pseudo_terminal_expect(terminal, reply);
}

static void leave(sy_pseudo_terminal *terminal) {
    enter(terminal, CONTROL_D, "");
    assert_int_equal(sy_pseudo_terminal_finish(terminal), 0);
}

static void test_a_pipe_gets_only_the_results(void **state) {
    (void)state;
    sy_scratch_write("in", "print 3 + 4 * 2;\r\n\nfun f(x) {\n\n  return x + 1;\n}\nf(1)\nf(2);");
    assert_shell("stackyard repl < in", 0, "11\n2\n3\n", "");
}

static void test_state_survives_errors(void **state) {
    (void)state;
    sy_scratch_write("in", "var a = 1;\nprint );\na = 2; -nil;\na\nwhile (true) {}\na\n{\n");
    sy_outcome outcome = sy_shell("stackyard repl --instructions 1000 < in");
    assert_string_equal(outcome.out, "2\n2\n");
    assert_contains(outcome.err, "[line 1] Error at ')': Expect expression.\n"
                                 "Operand must be a number.\n[line 1] in script\n");
    assert_contains(outcome.err, "[line 1] Error at end: Expect '}' after block.\n");
    assert_int_equal(outcome.exit_code, 0);
}

static void test_an_entry_reads_only_the_lines_that_it_needs(void **state) {
    (void)state;
    sy_scratch_write("in", "var name = readLine();\nAda\nname + \"!\"\nexit(4);\nprint 0;\n");
    assert_shell("stackyard repl < in", 4, "Ada!\n", "");
}

static void test_a_long_entry_runs_as_soon_as_it_ends(void **state) {
    (void)state;
    assert_shell("(echo '{ var n = 0;'; yes 'n = n + len(\"//{\"); // (\"' | head -20000; "
                 "echo 'print n; print readLine(); }'; echo next) | stackyard repl",
                 0, "60000\nnext\n", "");
}

static void test_commands(void **state) {
    (void)state;
    sy_outcome listed = sy_shell("printf ':bytecode exit(\\n3);\\n' | stackyard repl");
    assert_contains(listed.out, "exit");
    assert_int_equal(listed.exit_code, 0);
    assert_contains(sy_shell("printf 'print 1;\\n:bytecode\\n' | stackyard repl").out, "PRINT");
    assert_contains(sy_shell("printf '1\\n:stats\\n' | stackyard repl").err, "instructions");
    assert_contains(sy_shell("echo :help | stackyard repl").out, ":bytecode");
    assert_shell("printf ':q\\nprint 1;\\n' | stackyard repl", 0, "", "");
    assert_refused("echo :what | stackyard repl", 0, "unknown command :what");
}

static void test_a_conversation_at_a_terminal(void **state) {
    (void)state;
    sy_pseudo_terminal terminal = sy_pseudo_terminal_start("exec stackyard");
    enter(&terminal, "print 3 + 4 * 2;\n", "\n11\n");
    enter(&terminal, COUNTER " var count = make();\n", "\n");
    enter(&terminal, "count()\n", "\n1\n");
    enter(&terminal, UP_ARROW "\n", "\n2\n");
    enter(&terminal, "if (true) {\n", "\n... ");
    sy_pseudo_terminal_type(&terminal, "\tprint len(\"\xC3\xA9\"); }\n");
    sy_pseudo_terminal_expect(&terminal, "\n2\n");
    enter(&terminal, "write(7);\n", "\n7");
    enter(&terminal, "print );\n", "    1 | print );\n      |       ^\n");
    leave(&terminal);
}

static void test_control_c_stops_only_the_entry(void **state) {
    (void)state;
    sy_pseudo_terminal terminal = sy_pseudo_terminal_start("exec stackyard repl");
    enter(&terminal, "var kept = 6 * 7; print kept; while (true) {}\n", "\n42\n");
    sy_pseudo_terminal_type(&terminal, CONTROL_C);
    sy_pseudo_terminal_expect(&terminal, "Interrupted.\n");
    enter(&terminal, "fun unfinished() {\n", "\n... ");
    sy_pseudo_terminal_type(&terminal, CONTROL_C);
    enter(&terminal, "kept + 1\n", "\n43\n");
    enter(&terminal, "print 5; readLine();\n", "\n5\n");
    sy_pseudo_terminal_type(&terminal, CONTROL_C);
    enter(&terminal, "print 6; print readLine() + \"!\";\n", "\n6\n");
    sy_pseudo_terminal_type(&terminal, "again\n");
    sy_pseudo_terminal_expect(&terminal, "again!\n");
    leave(&terminal);
}

static void test_history_is_kept_and_private(void **state) {
    (void)state;
    sy_pseudo_terminal terminal = sy_pseudo_terminal_start("exec stackyard repl");
    enter(&terminal, "6 * 7\n", "\n42\n");
    leave(&terminal);
    terminal = sy_pseudo_terminal_start("exec stackyard repl");
    enter(&terminal, UP_ARROW "\n", "\n42\n");
    leave(&terminal);
    assert_shell("stat -c %a ~/.local/state/stackyard-history", 0, "600\n", "");
}

static void test_signals_at_the_prompt(void **state) {
    (void)state;
    sy_pseudo_terminal terminal = sy_pseudo_terminal_start(
        "sh -c 'echo $$ > pid; exec stackyard repl'; echo ended $?; stty -a");
    enter(&terminal, "6 * ", "6 * ");
    for (int round = 0; round < 2; round++) {
        assert_shell("kill -WINCH $(cat pid); kill -CONT $(cat pid)", 0, "", "");
        sy_pseudo_terminal_expect(&terminal, "> 6 * ");
    }
    sy_pseudo_terminal_type(&terminal, "7\n");
    sy_pseudo_terminal_expect(&terminal, "\n42\n> ");
    /* The shell around it lives on, and gets its terminal back. */
    assert_shell("kill $(cat pid)", 0, "", "");
    sy_pseudo_terminal_expect(&terminal, "ended 143");
    sy_pseudo_terminal_expect(&terminal, " icanon");
    assert_int_equal(sy_pseudo_terminal_finish(&terminal), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_SCRATCH_TEST(test_a_pipe_gets_only_the_results),
        SY_SCRATCH_TEST(test_state_survives_errors),
        SY_SCRATCH_TEST(test_an_entry_reads_only_the_lines_that_it_needs),
        SY_SCRATCH_TEST(test_a_long_entry_runs_as_soon_as_it_ends),
        SY_SCRATCH_TEST(test_commands),
        SY_SCRATCH_TEST(test_a_conversation_at_a_terminal),
        SY_SCRATCH_TEST(test_control_c_stops_only_the_entry),
        SY_SCRATCH_TEST(test_history_is_kept_and_private),
        SY_SCRATCH_TEST(test_signals_at_the_prompt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
