#include "protocol/json/strings.h"
#include "tests/support/chance.h"
#include "tests/support/json_oracle.h"

static void write_string(sy_buffer *out, uint64_t *chance) {
    static const char *const usual[] = {"a",
                                        "twelve bytes",
                                        "\\n",
                                        "\\\"",
                                        "\\\\",
                                        "\\/",
                                        ":",
                                        "\\b\\f\\r\\t",
                                        "\xC3\xA9",
                                        "\xF0\x9F\x98\x80",
                                        "\x7F",
                                        "\\u007f\\u0080",
                                        "\\u07fF\\u0800",
                                        "\\uD7ff\\ue000\\uFFFF",
                                        ",{["};
    static const char *const odd[] = {"\\u0000",
                                      "\\ud83d\\ude00",
                                      "\\ud83d",
                                      "\\uDFFF",
                                      "\\u12",
                                      "\\u00g0",
                                      "\\x",
                                      "\\",
                                      "\"",
                                      "\n",
                                      "\x1F",
                                      "\xC3",
                                      "\xED\xA0\x80",
                                      "\xC0\x80",
                                      "\xF4\x90\x80\x80"};
    sy_buffer_append_string(out, "\"");
    for (size_t count = sy_chance_below(chance, 80); count > 0; count--) {
        bool is_odd = sy_chance_one_in(chance, 300);
        sy_buffer_append_string(out, is_odd ? SY_CHANCE_AMONG(chance, odd)
                                            : SY_CHANCE_AMONG(chance, usual));
    }
    sy_buffer_append_string(out, "\"");
}

static void write_value(sy_buffer *out, uint64_t *chance, int depth) {
    static const char *const colons[] = {":", " : ", "\r\n\t:"};
    size_t kind = depth == 0 ? sy_chance_below(chance, 2) : sy_chance_below(chance, 8);
    if (kind > 1 || depth > 3) {
        kind == 2 ? sy_buffer_append_string(out, "1") : write_string(out, chance);
        return;
    }
    sy_buffer_append_string(out, kind == 0 ? "{" : "[");
    for (size_t count = sy_chance_below(chance, 5); count > 0; count--) {
        if (kind == 0) {
            write_string(out, chance);
            sy_buffer_append_string(out, SY_CHANCE_AMONG(chance, colons));
        }
        write_value(out, chance, depth + 1);
        sy_buffer_append_string(out, count > 1 ? ",\n" : "");
    }
    sy_buffer_append_string(out, kind == 0 ? "}" : "]");
}

static void test_any_text_parses_as_jansson_has_it(void **state) {
    (void)state;
    enum { TEXTS = 3000 };
    size_t valid = 0;
    size_t with_lifted = 0;
    for (uint64_t seed = 0; seed < TEXTS; seed++) {
        uint64_t chance = seed;
        sy_buffer text = {0};
        sy_lifted_strings lifted = {0};
        write_value(&text, &chance, 0);
        assert_true(sy_json_lift_strings(sy_buffer_bytes(&text), &lifted));
        with_lifted += lifted.places.length > 0;
        valid += sy_test_parses_as_jansson_does(sy_buffer_bytes(&text));
        sy_test_parses_as_jansson_does(
            (sy_bytes){text.bytes, 1 + sy_chance_below(&chance, text.length)});
        sy_lifted_strings_free(&lifted);
        sy_buffer_free(&text);
    }
    assert_in_range(valid, TEXTS / 4, TEXTS * 9 / 10);
    assert_in_range(with_lifted, TEXTS / 4, TEXTS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_any_text_parses_as_jansson_has_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
