/* The compiler reaches nothing but its own program, and cannot wear the host out. Every file that
 * these tests try to reach is one that they made. */
#include "protocol/confine/command.h"
#include "tests/support/building.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"

#include <errno.h>
#include <limits.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECRET "the_secret_word"

static const char *here(void) {
    static char path[PATH_MAX];
    assert_non_null(getcwd(path, sizeof path));
    return path;
}

static bool reveals(const sy_build *build) {
    return strstr(sy_test_messages(build), SECRET) != NULL ||
           sy_bytes_contain(sy_buffer_bytes(&build->executable), SECRET);
}

static void test_files_outside_the_program_reveal_nothing(void **state) {
    (void)state;
    static const struct {
        sy_language language;
        const char *before;
        const char *after;
    } ways[] = {
        {SY_LANGUAGE_C, "#include \"", "\""},
        {SY_LANGUAGE_CPP, "#include <", ">"},
        {SY_LANGUAGE_C, "int main(void) {} __asm__(\".pushsection .init_array; .incbin \\\"",
         "\\\"; .popsection\");"},
        {SY_LANGUAGE_RISCV, ".globl main\nmain: .incbin \"", "\""},
        {SY_LANGUAGE_RISCV, ".include \"", "\""},
    };
    sy_scratch_write("secret.h", SECRET " x;\n");
    sy_scratch_write("builds/another/sources/main.c", SECRET " x;\n");
    sy_toolchain_settings settings = sy_test_toolchain();
    settings.scratch_parent = "builds";
    for (size_t way = 0; way < SY_COUNT_OF(ways); way++) {
        for (int is_relative = 0; is_relative < 2; is_relative++) {
            char *source = strdup(sy_test_format(
                "%s%s%s%s\n", ways[way].before, is_relative ? "../../another" : here(),
                is_relative ? "/sources/main.c" : "/secret.h", ways[way].after));
            settings.is_unconfined = false;
            const sy_build *build = sy_test_build_with(&settings, ways[way].language, source, NULL);
            assert_int_equal(build->status, SY_COMPILE_ERROR);
            assert_false(reveals(build));
            assert_null(strstr(sy_test_messages(build), "Permission"));
            /* This shows that it is the confinement which keeps the secret. */
            settings.is_unconfined = true;
            assert_true(reveals(sy_test_build_with(&settings, ways[way].language, source, NULL)));
            free(source);
        }
    }
    assert_shell("ls builds", 0, "another\n", "");
}

static void assert_stopped(sy_language language, const char *source, const char *message) {
    const sy_build *build = sy_test_build(language, source);
    assert_contains(sy_test_messages(build), message);
    assert_int_equal(build->status, SY_COMPILE_ERROR);
    assert_false(build->ran_out_of_time);
}

static void test_endless_input_and_huge_output_are_compile_errors(void **state) {
    (void)state;
    assert_stopped(SY_LANGUAGE_C, "#include \"/dev/zero\"", "only the standard headers");
    assert_stopped(SY_LANGUAGE_C, "#include \"/dev/stderr\"", "main.c:1:10: /dev/stderr: ");
    assert_stopped(SY_LANGUAGE_C, "#include __FILE__", "nested depth");
    assert_stopped(SY_LANGUAGE_C, "char all[1 << 30] = {1}; int main(int n) { return all[n]++; }",
                   "larger than the limit of 23 MiB");
    assert_stopped(SY_LANGUAGE_C, "char all[30 << 20] = {1}; int main(int n) { return all[n]++; }",
                   "larger than the limit of 23 MiB");
    assert_stopped(SY_LANGUAGE_CPP, "template <int n> struct deep : deep<n + 1> {};\ndeep<0> all;",
                   "template instantiation depth exceeds");
}

static void test_a_macro_explosion_meets_the_memory_limit(void **state) {
    (void)state;
    assert_stopped(SY_LANGUAGE_CPP,
                   "#define A(x) x x x x x x x x x x x x x x x x\n"
                   "A(A(A(A(A(A(A(A(A(A(;))))))))))",
                   "more than the limit of 1024 MiB of memory");
}

/* Has this process see a kernel without Landlock. Returns whether C is then off, with the reason,
 * until the compiler is allowed to run unconfined. */
static bool is_off_without_landlock(void) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
    seccomp_load(filter);
    sy_toolchain_settings settings = sy_test_toolchain();
    sy_availability languages;
    sy_availability_init(&languages);
    sy_toolchain_probe(&settings, &languages);
    const char *obstacle = languages.rows[SY_LANGUAGE_C].obstacle;
    bool is_off = strstr(obstacle, "Landlock: Function not implemented") != NULL &&
                  strstr(obstacle, "--unconfined-compiler.") != NULL &&
                  sy_test_build(SY_LANGUAGE_C, "int main;")->status == SY_INTERNAL_ERROR;
    settings.is_unconfined = true;
    sy_availability_init(&languages);
    sy_toolchain_probe(&settings, &languages);
    return is_off && sy_is_available(&languages, SY_LANGUAGE_C);
}

static void test_the_languages_are_off_where_there_is_no_confinement(void **state) {
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        _exit(is_off_without_landlock() ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

/* ---- The confinement itself, with a shell as the tool ---- */

static const char *confined_shell(const char *line, sy_command_ending expected) {
    static sy_command_result result;
    sy_buffer_free(&result.printed);
    char shell[PATH_MAX];
    assert_non_null(realpath("/bin/bash", shell));
    sy_confined_command command = {.program = shell,
                                   .arguments =
                                       (const char *[]){"bash", "--norc", "-c", line, NULL},
                                   .folder = here(),
                                   .readable = (const char *[]){"open", NULL},
                                   .output = "output",
                                   .limits = {256 << 20, 1000, 1000, 60000},
                                   .stop_descriptor = -1};
    sy_command_run_confined(&command, &result);
    const char *printed = sy_buffer_string(&result.printed);
    if (result.ending != expected) {
        fail_msg("'%s' ended as %d: %.500s", line, result.ending, printed);
    }
    return printed;
}

static void test_a_tool_has_no_environment_and_starts_no_process(void **state) {
    (void)state;
    setenv("STACKYARD_TEST_SECRET", SECRET, 1);
    assert_string_equal(confined_shell("echo \"[$STACKYARD_TEST_SECRET]\"", SY_COMMAND_SUCCEEDED),
                        "[]\n");
    assert_contains(confined_shell("(echo child); echo $?", SY_COMMAND_FAILED),
                    "fork: Function not implemented");
    assert_contains(confined_shell("exec /bin/true", SY_COMMAND_FAILED), "Permission denied");
    assert_contains(confined_shell("kill -0 $$", SY_COMMAND_FAILED), "Function not implemented");
}

static void test_a_tool_changes_no_file(void **state) {
    (void)state;
    sy_scratch_write("open/kept", "kept\n");
    sy_scratch_write("closed", "closed\n");
    confined_shell("test \"$(<open/kept)\" = kept", SY_COMMAND_SUCCEEDED);
    static const char *const lines[] = {": <closed", ": >closed", ": >open/kept", ": >open/new"};
    for (size_t index = 0; index < SY_COUNT_OF(lines); index++) {
        assert_contains(confined_shell(lines[index], SY_COMMAND_FAILED), "Permission denied");
    }
    assert_shell("cat closed open/*", 0, "closed\nkept\n", "");
}

static void test_a_tool_is_stopped_at_its_limits(void **state) {
    (void)state;
    confined_shell("while :; do :; done", SY_COMMAND_OUT_OF_PROCESSOR_TIME);
    confined_shell("while :; do printf %1000000s; done", SY_COMMAND_PRINTED_TOO_MUCH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_SCRATCH_TEST(test_files_outside_the_program_reveal_nothing),
        SY_SCRATCH_TEST(test_endless_input_and_huge_output_are_compile_errors),
        SY_SCRATCH_TEST(test_a_macro_explosion_meets_the_memory_limit),
        SY_SCRATCH_TEST(test_the_languages_are_off_where_there_is_no_confinement),
        SY_SCRATCH_TEST(test_a_tool_has_no_environment_and_starts_no_process),
        SY_SCRATCH_TEST(test_a_tool_changes_no_file),
        SY_SCRATCH_TEST(test_a_tool_is_stopped_at_its_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
