/* A request's files and arguments. */
#include "protocol/run/request.h"
#include "tests/support/expect.h"
#include "tests/support/judge_forms.h"
#include "tests/support/shell.h"

/* Returns the refusal's detail, or else the request's files and arguments as they are written. */
static const char *outcome_of(const char *language, const char *members) {
    static sy_buffer written;
    static sy_refusal refusal;
    sy_buffer text =
        sy_test_quoted(sy_test_format("{'language': '%s', 'source': '', %s}", language, members));
    sy_fields body;
    sy_run_request request;
    assert_true(sy_fields_parse(&body, sy_buffer_bytes(&text), SY_MAXIMUM_JSON_VALUES, &refusal));
    bool read = sy_run_request_read(&body, &(sy_ceilings){0}, &request);
    sy_buffer_clear(&written);
    if (read) {
        sy_attachments_write_json(&written, request.program.attachments);
    }
    json_decref(body.object);
    sy_buffer_free(&text);
    return read ? sy_buffer_string(&written) : refusal.detail;
}

static void test_what_is_read_is_written_back(void **state) {
    (void)state;
    assert_string_equal(
        outcome_of("elf",
                   "'args': ['', '-x'], 'files': [{'name': 'a/..b', 'content_base64': '/wA='},"
                   " {'name': 'a/c', 'content': ''}, {'name': 'a.h', 'content': 'é'}]"),
        "\"files\":[{\"name\":\"a/..b\",\"content_base64\":\"/wA=\"},{\"name\":\"a/"
        "c\",\"content\":\"\"},"
        "{\"name\":\"a.h\",\"content\":\"é\"}],\"args\":[\"\",\"-x\"]");
}

static void test_a_language_with_no_use_for_them_takes_only_empty_lists(void **state) {
    (void)state;
    assert_string_equal(outcome_of("lox", "'args': [], 'files': []"), "");
    assert_string_equal(outcome_of("lox", "'args': ['a']"),
                        "`args` cannot be used by a program in the language lox.");
    assert_contains(outcome_of("bytecode", "'files': [{}]"), "`files` cannot be used");
}

static void test_a_bad_name_is_refused_with_its_reason(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "1 to 255 bytes"},       {"a\\u0000b", "no NUL"},
        {"/etc/x", "must stay"},      {"..", "must stay"},
        {"x/../../y", "must stay"},   {"./x", "plain name"},
        {"x//y", "plain name"},       {"x/", "plain name"},
        {"d/f", "same name"},         {"d", "both a file and a folder"},
        {"d/f/g", "both a file and"}, {"1/2/3/4/5/6/7/8/9", "more than 8 parts"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        const char *detail = outcome_of(
            "elf", sy_test_format(
                       "'files': [{'name': 'd/f', 'content': ''}, {'name': '%s', 'content': ''}]",
                       cases[index][0]));
        assert_contains(detail, "`files[1]` ");
        assert_contains(detail, cases[index][1]);
    }
}

static void test_a_bad_shape_is_refused_by_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"'files': {}", "`files` must be an array"},
        {"'files': ['a']", "`files[0]` must be an object"},
        {"'files': [{'content': ''}]", "`files[0].name` is required"},
        {"'files': [{'name': 'a'}]", "`files[0].content` is required"},
        {"'files': [{'name': 'a', 'text': ''}]", "`files[0].text` is an unknown field"},
        {"'files': [{'name': 'a', 'content': '', 'content_base64': ''}]", "cannot be given with"},
        {"'args': 'a b'", "`args` must be an array"},
        {"'args': ['a', 1]", "`args[1]` must be a string"},
        {"'args': ['\\u0000']", "`args[0]` must be UTF-8 and have no NUL"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        assert_contains(outcome_of("elf", cases[index][0]), cases[index][1]);
    }
}

static void test_each_bound_may_be_reached_and_not_passed(void **state) {
    (void)state;
    static char filler[SY_MAXIMUM_FILES_MIB << 20];
    memset(filler, 'x', sizeof filler);
    sy_bytes none = {0};
    sy_attachment_packer packer = {0};
    assert_contains(sy_attach_file(&packer, (sy_bytes){filler, 256}, none), "1 to 255 bytes");
    assert_null(
        sy_attach_file(&packer, (sy_bytes){filler, 255}, (sy_bytes){filler, sizeof filler}));
    assert_contains(sy_attach_file(&packer, sy_bytes_of("b"), (sy_bytes){filler, 1}), "16 MiB");
    assert_null(sy_attach_arg(&packer, (sy_bytes){filler, 64 << 10}));
    assert_contains(sy_attach_arg(&packer, (sy_bytes){filler, 1}), "64 KiB");
    for (int index = 1; index < 256; index++) {
        assert_null(
            sy_attach_file(&packer, sy_bytes_of(sy_test_format("%d/2/3/4/5/6/7/8", index)), none));
        assert_null(sy_attach_arg(&packer, none));
    }
    assert_contains(sy_attach_file(&packer, sy_bytes_of("b"), none), "256 files");
    assert_contains(sy_attach_arg(&packer, none), "256 arguments");
    sy_attachment_lists lists;
    sy_options options;
    sy_attachments_unpack(sy_buffer_bytes(&packer.packed), &lists, &options);
    assert_int_equal(options.file_count, 256);
    assert_int_equal(options.arg_count, 256);
    sy_buffer_free(&packer.packed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_is_read_is_written_back),
        cmocka_unit_test(test_a_language_with_no_use_for_them_takes_only_empty_lists),
        cmocka_unit_test(test_a_bad_name_is_refused_with_its_reason),
        cmocka_unit_test(test_a_bad_shape_is_refused_by_name),
        cmocka_unit_test(test_each_bound_may_be_reached_and_not_passed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
