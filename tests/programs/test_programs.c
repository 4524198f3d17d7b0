/* Runs every program in tests/programs and examples, and every example in the language pages.
 *
 * A program says what it does in comments, which start with // or ; as its language has it:
 *
 *   input: TEXT                      a line of standard input
 *   expect: TEXT                     a line of standard output
 *   expect stderr: TEXT              a line of standard error
 *   expect runtime error: MESSAGE    the error, on this line
 *   expect compile error: MESSAGE    one of the errors, on this line
 *   expect trace: f:3 script:7       the error's calls and their lines
 *   expect status: stack_limit       how it ends, if the above do not say
 *   expect exit: 3                   its exit code
 *   expect count: 36                 its instruction count
 *
 * Each must do so optimised, unoptimised, under collector stress, loaded from its file and
 * assembled from its listing, with the same count every time. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/modules.h"
#include "tests/support/run.h"
#include "vm/stack/bytecode/writer.h"

typedef struct {
    char *name;
    sy_language language;
    char *source;
} program;

typedef struct {
    sy_writer streams[2];
    sy_writer errors; /* "line: message", one a line */
    sy_writer trace;
    const char *status;
    long exit_code;  /* or -1 */
    long long count; /* or -1 */
} outcome;

/* ---- Expectations ---- */

static const char *finished(sy_writer *text) {
    sy_write_byte(text, '\0');
    text->length--;
    return text->bytes;
}

static void add_line(sy_writer *text, const char *line) {
    sy_write_bytes(text, line, strlen(line));
    sy_write_byte(text, '\n');
}

static void add_error(outcome *to, uint32_t line, const char *message) {
    char prefix[16];
    sy_write_bytes(&to->errors, prefix, (size_t)snprintf(prefix, sizeof prefix, "%u: ", line));
    add_line(&to->errors, message);
}

static void free_outcome(outcome *self) {
    free(self->streams[SY_STDOUT].bytes);
    free(self->streams[SY_STDERR].bytes);
    free(self->errors.bytes);
    free(self->trace.bytes);
}

static const char *status_named(const char *name) {
    for (int status = 0; status < SY_STATUS_COUNT; status++) {
        if (strcmp(sy_status_name(status), name) == 0) {
            return sy_status_name(status);
        }
    }
    return "misspelt";
}

/* `kind` is what stands between "expect" and the colon. */
static void add_expectation(outcome *expected, const char *kind, const char *text, uint32_t line) {
    if (strcmp(kind, "") == 0 || strcmp(kind, " stderr") == 0) {
        add_line(&expected->streams[*kind == '\0' ? SY_STDOUT : SY_STDERR], text);
    } else if (strcmp(kind, " runtime error") == 0 || strcmp(kind, " compile error") == 0) {
        expected->status = sy_status_name(kind[1] == 'r' ? SY_RUNTIME_ERROR : SY_COMPILE_ERROR);
        add_error(expected, line, text);
    } else if (strcmp(kind, " trace") == 0) {
        sy_write_bytes(&expected->trace, text, strlen(text));
    } else if (strcmp(kind, " status") == 0) {
        expected->status = status_named(text);
    } else if (strcmp(kind, " exit") == 0) {
        expected->exit_code = strtol(text, NULL, 10);
    } else if (strcmp(kind, " count") == 0) {
        expected->count = strtoll(text, NULL, 10);
    } else {
        fail_msg("line %u: 'expect%s' means nothing", line, kind);
    }
}

static outcome read_expectations(const program *subject, sy_writer *input) {
    bool lox = subject->language == SY_LANGUAGE_LOX;
    const char *expect_mark = lox ? "// expect" : "; expect";
    const char *input_mark = lox ? "// input:" : "; input:";
    outcome expected = {.status = sy_status_name(SY_OK), .exit_code = -1, .count = -1};
    assert_non_null(strstr(subject->source, expect_mark));
    char *copy = strdup(subject->source);
    char *rest = copy;
    for (uint32_t number = 1; rest != NULL; number++) {
        char *line = strsep(&rest, "\n");
        char *text = strstr(line, input_mark);
        if (text != NULL) {
            text += strlen(input_mark);
            add_line(input, text + (*text == ' '));
        } else if ((text = strstr(line, expect_mark)) != NULL) {
            const char *kind = strsep(&text, ":") + strlen(expect_mark);
            text = text == NULL ? "" : text;
            add_expectation(&expected, kind, text + (*text == ' '), number);
        }
    }
    free(copy);
    return expected;
}

/* ---- Running ---- */

static void record_errors(outcome *actual, const sy_errors *errors) {
    for (size_t index = 0; index < errors->count; index++) {
        const sy_error *error = &errors->items[index];
        add_error(actual, error->line, error->message);
        for (size_t frame = 0; frame < error->trace_count; frame++) {
            char text[200];
            int length = snprintf(text, sizeof text, "%s%s:%u", frame == 0 ? "" : " ",
                                  error->trace[frame].function, error->trace[frame].line);
            sy_write_bytes(&actual->trace, text, (size_t)length);
        }
    }
}

static void check_text(const char *way, const char *what, const char *actual,
                       const char *expected) {
    if (strcmp(actual, expected) != 0) {
        fail_msg("%s, the %s is\n%s\nand not\n%s", way, what, actual, expected);
    }
}

static void check(const char *way, outcome *actual, outcome *expected) {
    if (expected->errors.length > 0 || strcmp(actual->status, expected->status) != 0) {
        check_text(way, "error", finished(&actual->errors), finished(&expected->errors));
    }
    check_text(way, "output", finished(&actual->streams[SY_STDOUT]),
               finished(&expected->streams[SY_STDOUT]));
    check_text(way, "error output", finished(&actual->streams[SY_STDERR]),
               finished(&expected->streams[SY_STDERR]));
    check_text(way, "status", actual->status, expected->status);
    if (expected->trace.length > 0) {
        check_text(way, "trace", finished(&actual->trace), finished(&expected->trace));
    }
    if (expected->exit_code != -1 && actual->exit_code != expected->exit_code) {
        fail_msg("%s, the exit code is %ld, not %ld", way, actual->exit_code, expected->exit_code);
    }
    if (expected->count != -1 && actual->count != expected->count) {
        fail_msg("%s, the count is %lld, not %lld", way, actual->count, expected->count);
    }
    expected->count = actual->count;
    free_outcome(actual);
}

static void run(const char *way, const sy_module *module, sy_options options, outcome *expected) {
    outcome actual = {0};
    sy_test_run ended = sy_test_run_module(module, &options);
    sy_write_bytes(&actual.streams[SY_STDOUT], ended.output, ended.output_length);
    sy_write_bytes(&actual.streams[SY_STDERR], ended.error_output, ended.error_output_length);
    actual.status = sy_status_name(ended.result.status);
    actual.exit_code = ended.result.exit_code;
    actual.count = (long long)ended.result.stats.instructions;
    record_errors(&actual, &ended.result.errors);
    sy_test_run_free(&ended);
    check(way, &actual, expected);
}

static void run_every_way(const sy_module *module, const sy_writer *input, outcome *expected) {
    sy_options options = sy_default_options();
    options.input = input->bytes;
    options.input_length = input->length;
    options.counted_clock = true;
    options.limits.time_ms = SY_UNLIMITED;
    run("optimised", module, options, expected);

    sy_options changed = options;
    changed.optimize = false;
    run("unoptimised", module, changed, expected);
    changed = options;
    changed.gc.stress = true;
    run("under stress", module, changed, expected);
    changed.gc.promote_age = 5; /* young objects then outlive an allocation or two */
    run("under stress, ageing slowly", module, changed, expected);

    sy_module *copy = sy_test_reloaded(module);
    run("loaded", copy, options, expected);
    sy_module_free(copy);
    copy = sy_test_reassembled(module);
    run("reassembled", copy, options, expected);
    sy_module_free(copy);
}

static void test_program(void **state) {
    const program *subject = *state;
    sy_writer input = {0};
    outcome expected = read_expectations(subject, &input);
    sy_module *module = NULL;
    sy_errors errors = {0};
    sy_status status =
        sy_compile(subject->language, subject->source, strlen(subject->source), &module, &errors);
    if (status == SY_OK) {
        run_every_way(module, &input, &expected);
    } else {
        outcome actual = {.status = sy_status_name(status)};
        record_errors(&actual, &errors);
        check("compiled", &actual, &expected);
    }
    sy_module_free(module);
    sy_errors_free(&errors);
    free_outcome(&expected);
    free(input.bytes);
}

/* ---- Finding the programs ---- */

typedef struct {
    program *items;
    size_t count;
    size_t capacity;
} program_list;

static void require(bool condition, const char *subject) {
    if (!condition) {
        fprintf(stderr, "cannot get programs from %s\n", subject);
        exit(EXIT_FAILURE);
    }
}

static char *read_file(const char *path) {
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;
    require(file != NULL && getdelim(&text, &capacity, '\0', file) > 0, path);
    fclose(file);
    return text;
}

static void add_program(program_list *programs, program found) {
    require(SY_ARRAY_RESERVE(programs->items, programs->capacity, programs->count + 1), found.name);
    programs->items[programs->count++] = found;
}

static void add_files(program_list *programs, const char *pattern, sy_language language) {
    glob_t found;
    require(glob(pattern, 0, NULL, &found) == 0, pattern);
    for (size_t index = 0; index < found.gl_pathc; index++) {
        const char *path = found.gl_pathv[index];
        add_program(programs, (program){strdup(path), language, read_file(path)});
    }
    globfree(&found);
}

static void add_blocks(program_list *programs, const char *path, const char *fence,
                       sy_language language) {
    char *page = read_file(path);
    int count = 0;
    for (const char *block = strstr(page, fence); block != NULL; block = strstr(block, fence)) {
        block += strlen(fence);
        const char *end = strstr(block, "```");
        char *name = NULL;
        require(end != NULL && asprintf(&name, "%s, example %d", path, ++count) > 0, path);
        add_program(programs, (program){name, language, strndup(block, (size_t)(end - block))});
    }
    require(count > 0, path);
    free(page);
}

/* An argument picks programs by name, with * as a wildcard. */
int main(int argument_count, char **arguments) {
    program_list programs = {0};
    add_files(&programs, "tests/programs/asm/*.asm", SY_LANGUAGE_ASSEMBLY);
    add_files(&programs, "tests/programs/lox/*.lox", SY_LANGUAGE_LOX);
    add_files(&programs, "examples/*.asm", SY_LANGUAGE_ASSEMBLY);
    add_files(&programs, "examples/*.lox", SY_LANGUAGE_LOX);
    add_blocks(&programs, "docs/student/assembly.md", "```asm\n", SY_LANGUAGE_ASSEMBLY);
    add_blocks(&programs, "docs/student/lox.md", "```lox\n", SY_LANGUAGE_LOX);

    struct CMUnitTest *tests = calloc(programs.count + 1, sizeof *tests);
    require(tests != NULL, "memory");
    for (size_t index = 0; index < programs.count; index++) {
        program *subject = &programs.items[index];
        tests[index] = (struct CMUnitTest){
            .name = subject->name, .test_func = test_program, .initial_state = subject};
    }
    if (argument_count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    int failures = _cmocka_run_group_tests("programs", tests, programs.count, NULL, NULL);
    for (size_t index = 0; index < programs.count; index++) {
        free(programs.items[index].name);
        free(programs.items[index].source);
    }
    free(programs.items);
    free(tests);
    return failures != 0;
}
