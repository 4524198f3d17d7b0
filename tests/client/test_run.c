/* stackyard run, compile and disasm in process, and what all commands share. */
#include "tests/support/pseudo_terminal.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"
#include "vm/stackyard.h"

#define COUNTDOWN \
    "ICONST 5\nloop:\nDUP\nPRINT\nICONST -1\nIADD\nDUP\nJUMPIFZERO done\nJUMP loop\ndone:\nHALT\n"

static void test_the_extension_in_any_case_gives_the_language(void **state) {
    (void)state;
    sy_scratch_write("A.LOX", "print 1 + 2;");
    sy_scratch_write("b.Asm", COUNTDOWN);
    sy_scratch_write("c.txt", COUNTDOWN);
    assert_shell("stackyard run A.LOX", 0, "3\n", "");
    assert_shell("stackyard run b.Asm", 0, "5\n4\n3\n2\n1\n", "");
    assert_refused("stackyard run c.txt", 64, "--language");
    assert_shell("stackyard run c.txt --language assembly", 0, "5\n4\n3\n2\n1\n", "");
    assert_shell("stackyard run - < A.LOX", 0, "3\n", "");
    assert_shell("cp A.LOX ./-x.lox && stackyard run -- -x.lox", 0, "3\n", "");
}

static void test_mistaken_usage_is_named(void **state) {
    (void)state;
    assert_refused("stackyard", 64, "usage:");
    assert_refused("stackyard walk", 64, "unknown command 'walk'");
    assert_refused("stackyard run", 64, "run needs FILE");
    assert_refused("touch e.lox && stackyard run e.lox b.lox", 64, "unexpected 'b.lox'");
    assert_refused("stackyard run a.lox --fast", 64, "unknown option --fast");
    assert_refused("stackyard run a.lox --seed", 64, "--seed needs a value");
    assert_refused("stackyard run a.lox --json=1", 64, "--json takes no value");
    assert_refused("stackyard run a.lox --seed -1", 64, "whole number");
    assert_refused("stackyard run a.lox --seed 99999999999999999999", 64, "must be from 0 to");
    assert_refused("stackyard run a.lox --promote-age 101", 64, "from 1 to 100");
    assert_refused("stackyard run a.lox --language ada", 64, "assembly, lox, bytecode, elf, ");
    assert_refused("stackyard run \"$(printf 'a\\033[2J.lox')\"", 74, "open a\\x1B[2J.lox");
    assert_refused("mkdir d.lox && stackyard run d.lox", 74, "Is a directory");
}

static void test_help_and_version(void **state) {
    (void)state;
    assert_shell("stackyard --version", 0, "stackyard " SY_VERSION "\n", "");
    assert_contains(sy_shell("stackyard --help").out, "disasm");
    sy_outcome help = sy_shell("stackyard run --help");
    assert_int_equal(help.exit_code, 0);
    assert_contains(help.out, "--heap-bytes N");
}

static void test_lox_errors_read_as_the_reference_prints_them(void **state) {
    (void)state;
    sy_scratch_write("compile.lox", "print ;\nvar 1;\n");
    assert_shell("stackyard run compile.lox", 65, "",
                 "[line 1] Error at ';': Expect expression.\n"
                 "[line 2] Error at '1': Expect variable name.\n");
    sy_scratch_write("run.lox", "fun f() {\n  return -nil;\n}\nprint 1;\nf();\n");
    assert_shell("stackyard run run.lox", 70, "1\n",
                 "Operand must be a number.\n[line 2] in f()\n[line 5] in script\n");
    assert_shell("echo 'eprint(1); exit(3);' | stackyard run -", 3, "", "1\n");
    assert_refused("echo 'fun f() { f(); } f();' | stackyard run -", 70,
                   " more calls ...\n[line 1] in script\n");
}

static void test_other_errors_name_the_file(void **state) {
    (void)state;
    sy_scratch_write("a.asm", "HALT\n  NONSENSE\n");
    assert_refused("stackyard run a.asm", 65, "a.asm:2:3: ");
    assert_refused("echo nonsense > a.syb && stackyard run a.syb", 65, "a.syb: ");
}

static void test_a_terminal_gets_the_line_and_a_caret(void **state) {
    (void)state;
    sy_scratch_write("a.lox", "\xEF\xBB\xBFprint \"\033[2J\xE6\x97\xA5\" + ;\r\n");
    sy_pseudo_terminal terminal = sy_pseudo_terminal_start("stackyard run a.lox");
    sy_pseudo_terminal_expect(&terminal, "[line 1] Error at ';': Expect expression.\n"
                                         "    1 | print \"\\x1B[2J\xE6\x97\xA5\" + ;\n"
                                         "      |                     ^\n");
    assert_int_equal(sy_pseudo_terminal_finish(&terminal), 65);

    terminal = sy_pseudo_terminal_start("printf '%9000s) %9000s' | stackyard run -");
    sy_pseudo_terminal_expect(&terminal, "    1 | ...  ");
    sy_pseudo_terminal_expect(&terminal, "^\n");
    assert_true(terminal.screen.length < 300);
    assert_int_equal(sy_pseudo_terminal_finish(&terminal), 65);
}

static void test_lox_gets_advice_only_on_a_terminal(void **state) {
    (void)state;
    sy_scratch_write("a.lox", "var a = 1\n\nprint a;\n");
    sy_scratch_write("b.lox", "print \"a\\n\";\nprint null;\n");
    sy_pseudo_terminal terminal =
        sy_pseudo_terminal_start("stackyard run a.lox; stackyard run b.lox");
    sy_pseudo_terminal_expect(
        &terminal, "    1 | var a = 1\n      |          ^\nHint: Line 1 needs a ';' after '1'.\n");
    sy_pseudo_terminal_expect(&terminal, "[line 1] Warning: A string has no escapes");
    sy_pseudo_terminal_expect(&terminal, "by itself.\na\\n\nUndefined variable 'null'.\n");
    sy_pseudo_terminal_expect(&terminal, "[line 2] in script\nHint: Lox's empty value is nil.\n");
    assert_int_equal(sy_pseudo_terminal_finish(&terminal), 70);
    assert_shell("stackyard run a.lox", 65, "",
                 "[line 3] Error at 'print': Expect ';' after variable declaration.\n");
    assert_shell("stackyard run b.lox", 70, "a\\n\n",
                 "Undefined variable 'null'.\n[line 2] in script\n");
}

static void test_assembly_gets_advice_anywhere(void **state) {
    (void)state;
    sy_scratch_write("a.asm", ".func main 0\n.end\n");
    static const char warning[] =
        "a.asm:1:1: Warning: The function main is never called.\n"
        "Hint: The program is the code outside every .func. Add CALL main there.\n";
    assert_shell("stackyard run a.asm", 0, "", warning);
    assert_shell("stackyard compile a.asm", 0, "", warning);
    sy_scratch_write("b.asm", ".line 2\nPUSH 1\nPUSH 0\nIDIV\n");
    sy_pseudo_terminal terminal = sy_pseudo_terminal_start("stackyard run b.asm");
    sy_pseudo_terminal_expect(&terminal, "    4 | IDIV\n[line 2] in script (assembly line 4)\n");
    assert_int_equal(sy_pseudo_terminal_finish(&terminal), 70);
}

static void test_a_terminal_is_told_which_character_was_unexpected(void **state) {
    (void)state;
    sy_scratch_write("a.lox", "print \u201Chi\u201D;\nvar\u00A0a;\nvar \u00E9;\nprint #;\n");
    sy_pseudo_terminal terminal = sy_pseudo_terminal_start("stackyard run a.lox");
    sy_pseudo_terminal_expect(&terminal, "[line 1] Error: Unexpected character.\n"
                                         "    1 | print \u201Chi\u201D;\n"
                                         "      |       ^\n"
                                         "Hint: U+201C is a curly quote. Type \" in its place.\n");
    sy_pseudo_terminal_expect(&terminal, "Hint: U+00A0 is a no-break space");
    sy_pseudo_terminal_expect(&terminal, "Hint: U+00E9 is not ASCII");
    sy_pseudo_terminal_expect(&terminal,
                              "print #;\n      |       ^\nHint: A comment starts with //.");
    assert_int_equal(sy_pseudo_terminal_finish(&terminal), 65);
    assert_shell("head -1 a.lox | stackyard run -", 65, "",
                 "[line 1] Error: Unexpected character.\n");
}

static void test_each_limit_has_an_option(void **state) {
    (void)state;
    sy_scratch_write("count.asm", COUNTDOWN);
    assert_int_equal(sy_shell("stackyard run --instructions 36 count.asm").exit_code, 0);
    sy_outcome stopped = sy_shell("stackyard run count.asm --instructions=35 --json");
    assert_int_equal(stopped.exit_code, 70);
    assert_contains(stopped.out, "\"status\":\"instruction_limit\"");
    assert_contains(stopped.out, "\"stdout\":\"5\\n4\\n3\\n2\\n1\\n\"");
    assert_string_equal(stopped.err, "");
    assert_contains(sy_shell("stackyard run count.asm --stats --no-optimize").err,
                    "instructions  36\n");
    assert_contains(sy_shell("stackyard run count.asm --stats --output-bytes 4").err,
                    "output_limit");
    assert_refused("echo 'while (true) {}' | stackyard run - --stats --time-ms 20", 70,
                   "time_limit");
    assert_refused("echo 'repeat(\"x\", 2000000);' | stackyard run - --stats --heap-bytes 1MiB", 70,
                   "heap_limit");
    assert_refused("echo 'fun f() { f(); } f();' | stackyard run - --stats --call-depth 1k", 70,
                   "call depth    1000\n");
}

static void test_the_service_limits_do_not_apply(void **state) {
    (void)state;
    assert_shell("echo 'write(repeat(\"x\", 70000000));' | stackyard run - | wc -c", 0,
                 "70000000\n", "");
}

static void test_source_size_is_bounded(void **state) {
    (void)state;
    assert_shell("printf '%4194304s' | stackyard run -", 0, "", "");
    assert_refused("printf '%4194305s' | stackyard run -", 65, "over the limit of 4194304 bytes");
    assert_refused("stackyard run /dev/zero --language lox", 65, "over the limit");
}

static void test_seed_and_collector_options_take_effect(void **state) {
    (void)state;
    sy_scratch_write("random.lox", "print random();");
    assert_shell("for s in 1 1 2; do stackyard run random.lox --seed $s; done | uniq | wc -l", 0,
                 "2\n", "");
    sy_scratch_write("garbage.lox", "for (var i = 0; i < 200; i = i + 1) [i, i, i];");
    assert_contains(sy_shell("stackyard run garbage.lox --stats").err, " 0 minor");
    assert_contains(sy_shell("stackyard run garbage.lox --young-bytes 1KiB --gc-events").err,
                    "minor at ");
    assert_contains(sy_shell("stackyard run garbage.lox --gc-stress --gc-events").err, "minor at ");
}

static void test_input_is_read_when_the_program_asks(void **state) {
    (void)state;
    sy_scratch_write("greet.lox", "write(\"name? \"); print \"hello \" + readLine();");
    sy_pseudo_terminal terminal = sy_pseudo_terminal_start("stackyard run greet.lox");
    sy_pseudo_terminal_expect(&terminal, "name? ");
    sy_pseudo_terminal_type(&terminal, "Ada\n");
    sy_pseudo_terminal_expect(&terminal, "hello Ada\n");
    assert_int_equal(sy_pseudo_terminal_finish(&terminal), 0);

    assert_shell("echo Bo > in && stackyard run greet.lox --stdin in", 0, "name? hello Bo\n", "");
    assert_refused("stackyard run greet.lox --stdin missing", 74, "cannot open missing");
    assert_int_equal(sy_shell("stackyard run greet.lox --stdin .").exit_code, 74);
}

static void test_output_arrives_while_the_program_runs(void **state) {
    (void)state;
    sy_scratch_write("slow.lox", "print \"early\"; while (true) {}");
    sy_pseudo_terminal terminal = sy_pseudo_terminal_start("exec stackyard run slow.lox");
    sy_pseudo_terminal_expect(&terminal, "early\n");
    sy_pseudo_terminal_type(&terminal, "\003");
    assert_int_equal(sy_pseudo_terminal_finish(&terminal), 130);
}

static void test_output_that_cannot_be_written_ends_the_run(void **state) {
    (void)state;
    sy_scratch_write("flood.lox", "while (true) print 1;");
    sy_scratch_write("one.lox", "print 1;");
    assert_shell("stackyard run flood.lox | head -1", 0, "1\n", "");
    assert_refused("trap '' PIPE; (stackyard run flood.lox; echo $? >&2) | true", 0, "pipe\n74\n");
    assert_refused("stackyard run one.lox > /dev/full", 74, "No space left");
    assert_refused("stackyard run one.lox --json > /dev/full", 74, "No space left");
    assert_refused("stackyard compile one.lox -o /dev/full", 74, "No space left");
}

static void test_compile_and_disasm_go_round(void **state) {
    (void)state;
    sy_scratch_write("a.lox", "fun twice(x) { return 2 * x; } print twice(21);");
    assert_shell("stackyard compile a.lox && stackyard run a.syb", 0, "42\n", "");
    assert_shell("stackyard disasm a.syb > b.asm && stackyard compile -o b.syb b.asm && "
                 "cmp a.syb b.syb && stackyard disasm a.lox | cmp - b.asm",
                 0, "", "");
    assert_shell("stackyard compile - < a.lox | stackyard run - --language bytecode", 0, "42\n",
                 "");
}

static void test_compile_destroys_nothing(void **state) {
    (void)state;
    sy_scratch_write("good.lox", "print 1;");
    sy_scratch_write("bad.lox", "print;");
    sy_scratch_write("bad.syb", "earlier");
    assert_refused("stackyard compile good.lox -o ./good.lox", 64, "would overwrite good.lox");
    assert_refused("stackyard compile bad.lox -o good.lox", 64, "would overwrite good.lox");
    assert_refused("stackyard compile bad.lox", 65, "Expect expression.");
    assert_refused("stackyard compile good.lox -o no/folder.syb", 74, "cannot write no/folder.syb");
    assert_shell("cat good.lox bad.syb", 0, "print 1;earlier", "");
}

static void test_large_libraries_stay_out_of_start_up(void **state) {
    (void)state;
    assert_shell("ldd \"$(command -v stackyard)\" | grep -oE 'lib(jansson|curl|edit|archive|yaml)' "
                 "| sort -u",
                 0, "libjansson\n", "");
}

static void test_a_program_is_no_command(void **state) {
    (void)state;
    assert_refused("stackyard one.lox", 64, "try 'stackyard run one.lox'");
    assert_refused("stackyard problem", 64, "problem init, problem check");
    assert_contains(sy_shell("stackyard help problem check").out, "usage: stackyard problem check");
}

static void test_a_trace_names_variables_and_methods(void **state) {
    (void)state;
    sy_scratch_write("box.lox",
                     "{ var n = 1; class Box { get(k) { return n + k; } } Box().get(2); }");
    const char *trace = sy_shell("stackyard run box.lox --trace").err;
    assert_contains(trace, "in Box.get, depth 1\n");
    assert_contains(trace, "[]  this = Box instance  k = 2  n = 1\n");
    assert_contains(sy_shell("stackyard run box.lox --profile").err, "Box.get (line 1)");
}

static void test_a_trace_may_start_at_a_line(void **state) {
    (void)state;
    sy_scratch_write("late.lox", "var i = 0;\nwhile (i < 5000) i = i + 1;\nprint i;");
    assert_contains(sy_shell("stackyard run late.lox --trace-line 3").err, "[]  i = 5000\n");
    assert_contains(sy_shell("stackyard run late.lox --trace-line 1 --trace-from 1").err,
                    "ended before the trace began");
}

static void test_a_trace_may_have_ten_thousand_steps(void **state) {
    (void)state;
    sy_scratch_write("loop.lox", "for (var i = 0; i < 2000; i = i + 1) {}");
    assert_contains(sy_shell("stackyard run loop.lox --trace-steps 10000").err,
                    "--trace-from 10000");
    assert_refused("stackyard run loop.lox --trace-steps 10001", 64, "from 1 to 10000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_SCRATCH_TEST(test_the_extension_in_any_case_gives_the_language),
        SY_SCRATCH_TEST(test_mistaken_usage_is_named),
        SY_SCRATCH_TEST(test_help_and_version),
        SY_SCRATCH_TEST(test_lox_errors_read_as_the_reference_prints_them),
        SY_SCRATCH_TEST(test_other_errors_name_the_file),
        SY_SCRATCH_TEST(test_a_terminal_gets_the_line_and_a_caret),
        SY_SCRATCH_TEST(test_lox_gets_advice_only_on_a_terminal),
        SY_SCRATCH_TEST(test_assembly_gets_advice_anywhere),
        SY_SCRATCH_TEST(test_a_terminal_is_told_which_character_was_unexpected),
        SY_SCRATCH_TEST(test_each_limit_has_an_option),
        SY_SCRATCH_TEST(test_the_service_limits_do_not_apply),
        SY_SCRATCH_TEST(test_source_size_is_bounded),
        SY_SCRATCH_TEST(test_seed_and_collector_options_take_effect),
        SY_SCRATCH_TEST(test_input_is_read_when_the_program_asks),
        SY_SCRATCH_TEST(test_output_arrives_while_the_program_runs),
        SY_SCRATCH_TEST(test_output_that_cannot_be_written_ends_the_run),
        SY_SCRATCH_TEST(test_compile_and_disasm_go_round),
        SY_SCRATCH_TEST(test_compile_destroys_nothing),
        SY_SCRATCH_TEST(test_large_libraries_stay_out_of_start_up),
        SY_SCRATCH_TEST(test_a_program_is_no_command),
        SY_SCRATCH_TEST(test_a_trace_names_variables_and_methods),
        SY_SCRATCH_TEST(test_a_trace_may_start_at_a_line),
        SY_SCRATCH_TEST(test_a_trace_may_have_ten_thousand_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
