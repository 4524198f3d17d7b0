/* The hints and warnings that beginners get, and the places that errors point at. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/modules.h"

typedef struct {
    const char *source;
    const char *hint; /* a part of it, or NULL if there must be none */
} hinted_source;

/* The first error's hint must be the same optimised and not. */
static void expect_hints(sy_language language, const hinted_source *cases, size_t count) {
    for (size_t index = 0; index < count * 2; index++) {
        const hinted_source *subject = &cases[index / 2];
        sy_options options = sy_default_options();
        options.optimize = index % 2 == 0;
        sy_test_run run = sy_test_run_source(language, subject->source, &options);
        if (run.result.errors.count == 0) {
            fail_msg("%s\nhas no error", subject->source);
        }
        const char *hint = run.result.errors.items[0].hint;
        if (subject->hint == NULL ? hint != NULL
                                  : hint == NULL || strstr(hint, subject->hint) == NULL) {
            fail_msg("%s\nhas the hint: %s", subject->source, hint == NULL ? "(none)" : hint);
        }
        sy_test_run_free(&run);
    }
}

static void test_syntax_from_other_languages(void **state) {
    (void)state;
    static const hinted_source cases[] = {
        {"for (var i = 0; i < 3; i++) print i;", "i = i + 1"},
        {"print a.b[i + 1]++;", "a.b[i + 1] = a.b[i + 1] + 1"},
        {"++n;", "n = n + 1"},
        {"n--;", "n = n - 1"},
        {"total += 2;", "total = total + "},
        {"x %= 2;", "x = x % "},
        {"if (a && b) {}", "'and'"},
        {"if (a || b) {}", "'or'"},
        {"print a ^ b;", "pow(a, b)"},
        {"print a ** b;", "pow(a, b)"},
        {"print a << 1;", "shiftLeft"},
        {"print a === b;", "Write =="},
        {"print a ? b : c;", "if and else"},
        {"print not a;", "Write !"},
        {"if (a in b) {}", "has(map, key)"},
        {"if (a + 1 = b) {}", "write =="},
        {"var h = n // 2;\nprint h;", "floor(a / b)"},
        {"var m = {};", "Map()"},
        {"f({\"a\": 1});", "Map()"},
        {"var f = fun (x) { return x; };", "has a name"},
        {"f(function (x) {});", "has a name"},
        {"f((a, b) => a);", "has a name"},
        {"f(lambda x: x);", "has a name"},
        {"def f(x):\n  return x", "with fun"},
        {"int main() {}", "fun name(a, b)"},
        {"fun f(int x) {}", "just a name"},
        {"for (int i = 0; ; ) {}", "with var"},
        {"let x = 1;", "with var"},
        {"for x in items:\n  print(x)", "counting loop"},
        {"for (var x : items) {}", "counting loop"},
        {"if x > 1 {}", "parentheses"},
        {"if (x):\n  print(x)", "no colon"},
        {"if (a) {} elif (b)\n{}", "else if"},
        {"if (a) print 1; print 2; else print 3;", "follows no if"},
        {"if (a) var b;", "needs braces"},
        {"public class Main {}", "public or static"},
        {"#include <stdio.h>", "no #include"},
        {"# note", "starts with //"},
        {"/* note */", "with //"},
        {"class A extends B {}", "after <"},
        {"class A { fun f() {} }", "only methods"},
        {"class A { size = 1; }", "only methods"},
        {"var a = new A();", "calling its class"},
        {"var class = 1;", "another name"},
        {"print 'a';", "double quotes"},
        {"print \"say \\\"hi\\\"\";", "chr(34)"},
        {"print “a”;", "U+201C is a curly quote"},
        {"print 1e9;", "plain digits"},
        {"print .5;", "0.5"},
        {"print a[1:];", "slice("},
        {"print(a, b);", "one value"},
        {"while (a) {", "no '}'"},
        {"print 1 +;", NULL},
        {"print this;", NULL},
        {"\xFF", NULL},
        /* Other languages' keywords are ordinary names here. */
        {"var a = int\nb = 1;", "needs a ';'"},
        {"var a = 1\nif (a) {}", "needs a ';'"},
        {"a = b[0]\nfor (;;) {}", "needs a ';'"},
    };
    expect_hints(SY_LANGUAGE_LOX, cases, SY_COUNT_OF(cases));
}

static void test_mistakes_that_show_at_run_time(void **state) {
    (void)state;
    static const hinted_source cases[] = {
        {"print null;", "nil"},
        {"print True;", "lower case"},
        {"console.log(1);", "print x;"},
        {"print Math.sqrt(2);", "no prefix"},
        {"var count; print cont;", "'count'"},
        {"print readline();", "'readLine'"},
        {"total = 0;", "var total"},
        {"f(); fun f() {}", "further up"},
        {"{ var a; } print a;", "inside the braces"},
        {"class A { init() { this.size = 1; print size; } } A();", "this.size"},
        {"class A { area() {} } A().Area();", "'area'"},
        {"class A {} print A().x;", "assigned"},
        {"class A { constructor(x) {} } A(1);", "called init"},
        {"class A { f(x) {} } A().f();", NULL},
        {"var a = []; a.push(1);", "push(list, x)"},
        {"print [].length;", "len(value)"},
        {"print \"a\".toUpperCase();", "upper(text)"},
        {"Map().name = 1;", "map[\"key\"]"},
        {"var a; a.f();", "It is nil"},
        {"print \"n=\" + 1;", "str(n)"},
        {"print 1 + \"a\";", "str(n)"},
        {"print \"a\" + nil;", "str(x)"},
        {"print \"a\" * 3;", "repeat("},
        {"if (\"a\" >= \"b\") {}", "compare(a, b)"},
        {"print 1 < 2 < 3;", "do not chain"},
        {"print Map()[1] + 1;", "or 0"},
        {"print [] + 1;", "push("},
        {"print clock - 1;", "parentheses"},
        {"print [1][-1];", "len(items) - 1"},
        {"print [1][1];", "count from 0"},
        {"print [1][1 / 2];", "floor(a / b)"},
        {"[][0] = 1;", "push("},
        {"\"a\"[0] = \"b\";", "new string"},
        {"[1](0);", "brackets"},
        {"sort([], len);", "sortBy("},
        {"print -nil;", NULL},
        {"print len(1);", NULL},
    };
    expect_hints(SY_LANGUAGE_LOX, cases, SY_COUNT_OF(cases));
}

static void test_instructions_of_other_machines(void **state) {
    (void)state;
    static const hinted_source cases[] = {
        {"FADD", "Use ADD"},
        {"op_f_mul", "Use MUL"},
        {"and", "BIT_AND"},
        {"OR", "BIT_OR"},
        {"JLE x", "Compare first"},
        {"PRNT", NULL},
        {"PUSH 1.5\nPUSH 1\nIADD", "use ADD"},
        {"TRUE\nTRUE\nBIT_AND", "TO_INT"},
        {"PUSH \"a\"\nPUSH 1\nADD", NULL},
    };
    expect_hints(SY_LANGUAGE_ASSEMBLY, cases, SY_COUNT_OF(cases));
    sy_expect(SY_AS_ASSEMBLY, "PUSH 1.5\nPUSH 2\nADD\nPRINT", "3.5");
    sy_expect(SY_AS_ASSEMBLY,
              "TRUE\nTO_INT\nFALSE\nTO_INT\nBIT_AND\nJUMPIFZERO no\nHALT\nno: PUSH 0\nPRINT", "0");
}

static void expect_place(const char *source, uint32_t line, uint32_t column,
                         uint32_t reference_line) {
    sy_test_run run = sy_test_run_source(SY_LANGUAGE_LOX, source, NULL);
    assert_int_equal(run.result.status, SY_COMPILE_ERROR);
    assert_int_equal(run.result.errors.items[0].line, line);
    assert_int_equal(run.result.errors.items[0].column, column);
    assert_int_equal(run.result.errors.items[0].reference_line, reference_line);
    sy_test_run_free(&run);
}

static void test_an_error_points_at_what_was_left_open(void **state) {
    (void)state;
    expect_place("var a = \"é\" // note\r\n\r\nprint a;", 1, 12, 3);
    expect_place("print \"a\nbc\"\nprint 1;", 2, 4, 3);
    expect_place("{ print 1 }", 1, 10, 0);
    expect_place("print 1 2;", 1, 9, 0);
    expect_place("f(1\nprint 2;", 1, 4, 2);
    expect_place("print 1;\nprint \"open;\n\nprint 2;", 2, 7, 4);
    expect_place("print \"open;\nprint \"next\";", 1, 7, 2);
}

static void test_a_long_statement_still_gets_its_hint(void **state) {
    (void)state;
    char *source = SY_TEST_GENERATE({"print 1", 1}, {" + 1", 5000}, {" && 2;", 1});
    expect_hints(SY_LANGUAGE_LOX, &(hinted_source){source, "'and'"}, 1);
    free(source);
}

/* `expected` has the line and the first words of the only warning, or is NULL if there is none. */
static void expect_warning(sy_language language, const char *source, const char *expected) {
    sy_module *module = sy_test_compile(language, source);
    const sy_errors *warnings = sy_module_warnings(module);
    const char *found = warnings->count == 0 ? ""
                                             : sy_test_format("%u: %s", warnings->items[0].line,
                                                              warnings->items[0].message);
    if (warnings->count != (expected != NULL) ||
        (expected != NULL && strncmp(found, expected, strlen(expected)) != 0)) {
        fail_msg("%s\nhas %zu warnings: %s", source, warnings->count, found);
    }
    sy_options options = sy_default_options();
    options.limits.instructions = 100;
    sy_test_run run = sy_test_run_module(module, &options);
    assert_int_equal(run.result.warnings.count, warnings->count);
    assert_true(expected == NULL || run.result.warnings.items[0].hint != NULL);
    sy_test_run_free(&run);
    sy_module_free(module);
}

static void test_lox_that_is_valid_but_unlikely_to_be_meant(void **state) {
    (void)state;
    expect_warning(SY_LANGUAGE_LOX, "print \"a\nb\\n\"; print \"\\n\";",
                   "2: A string has no escapes, so \\n");
    expect_warning(SY_LANGUAGE_LOX, "print \"\\t\";", "1: A string has no escapes, so \\t");
    expect_warning(SY_LANGUAGE_LOX, "print \"/\\_/\\\";", NULL);
    expect_warning(SY_LANGUAGE_LOX, "for (var i = 3; i > 0; --i) {}", "1: -- negates twice");
    expect_warning(SY_LANGUAGE_LOX, "print --3;", NULL);
    expect_warning(SY_LANGUAGE_LOX, "fun main() { print 1; }", "1: main() is never called");
    expect_warning(SY_LANGUAGE_LOX, "fun main() {} main();", NULL);
    expect_warning(SY_LANGUAGE_LOX, "var main = 1;", NULL);
}

static void warns(const char *source, const char *expected) {
    expect_warning(SY_LANGUAGE_ASSEMBLY, source, expected);
}

static void test_a_loop_that_grows_the_stack(void **state) {
    (void)state;
    warns("top: PUSH 1\nPUSH 2\nJMP top",
          "3: The loop that begins at line 1 can leave 2 more values");
    warns("top: TRUE\nJZ skip\nPUSH 1\nskip: TRUE\nJNZ top",
          "5: The loop that begins at line 1 can leave 1 more value");
    warns("JMP test\nbody: PUSH 1\ntest: TRUE\nJNZ body", "2: The loop that begins at line 3");
    warns("outer: PUSH 1\ninner: TRUE\nJZ inner\nJMP outer", "4: The loop that begins at line 1");
    warns("top: PUSH 1\nPOP\nJMP top", NULL);
    warns("PUSH 1\nTRUE\nJZ top\nPUSH 2\ntop: TRUE\nJNZ top", NULL);
    warns("fill: PUSH 1\nTRUE\nJZ fill\ndrain: POP\nTRUE\nJZ drain", NULL);
    warns("HALT\ntop: PUSH 1\nJMP top", NULL);
}

static void test_values_left_behind_by_a_function(void **state) {
    (void)state;
    warns("CALL f\n.func f 0\nPUSH 1\nPUSH 2\nRET\n.end",
          "5: RET returns the top value, and drops 1 more");
    warns("CALL f\n.func f 0\nTRUE\nJZ out\nPUSH 1\nout: PUSH 2\nRET\n.end", "7: RET returns");
    warns("CALL f\n.func f 0\nPUSH 1\n.end", "2: This function reaches its .end with 1 value");
    warns("CALL f\n.func f 0\nPUSH 1\nRET\n.end", NULL);
}

static void test_a_main_that_is_never_called(void **state) {
    (void)state;
    warns(".line 9\nHALT\n.func main 0\nCALL main\nRET\n.end",
          "3: The function main is never called");
    warns(".func start 0\n.end", "1: Nothing runs");
    warns("CALL main 0\n.func main 0\n.end", NULL);
    warns("CALL f\n.func f 0\nCLOSURE main\nRET\n.end\n.func main 0\n.end", NULL);
}

static void test_call_may_give_its_argument_count(void **state) {
    (void)state;
    sy_test_listing(SY_LANGUAGE_ASSEMBLY, "NIL\nCALL f, 1\n.func f 1\n.end",
                    "PUSH_NIL / CALL f / .func f 1 / .end");
    static const char wrong[] = "CALL f 0\nPRINT\n.func f 1\n.end\nCLOSURE f 1";
    sy_test_refused(SY_LANGUAGE_ASSEMBLY, wrong, strlen(wrong),
                    "1:6: f takes 1 argument, not 0. Its .func is on line 3.\n"
                    "5:11: Unexpected '1': CLOSURE takes nothing more.");
}

static void test_an_error_under_line_gives_the_assembly_line_too(void **state) {
    (void)state;
    sy_test_run run = sy_test_run_source(
        SY_LANGUAGE_ASSEMBLY, "CALL f\n.func f 0\n.line 40\nPUSH 1\nPUSH 0\nIDIV\nRET\n.end", NULL);
    const sy_error *error = &run.result.errors.items[0];
    assert_int_equal(error->line, 40);
    assert_int_equal(error->assembly_line, 6);
    assert_int_equal(error->trace[0].assembly_line, 6);
    assert_int_equal(error->trace[1].line, 1);
    assert_int_equal(error->trace[1].assembly_line, 0);
    sy_test_run_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_syntax_from_other_languages),
        cmocka_unit_test(test_mistakes_that_show_at_run_time),
        cmocka_unit_test(test_instructions_of_other_machines),
        cmocka_unit_test(test_an_error_points_at_what_was_left_open),
        cmocka_unit_test(test_a_long_statement_still_gets_its_hint),
        cmocka_unit_test(test_lox_that_is_valid_but_unlikely_to_be_meant),
        cmocka_unit_test(test_a_loop_that_grows_the_stack),
        cmocka_unit_test(test_values_left_behind_by_a_function),
        cmocka_unit_test(test_a_main_that_is_never_called),
        cmocka_unit_test(test_call_may_give_its_argument_count),
        cmocka_unit_test(test_an_error_under_line_gives_the_assembly_line_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
