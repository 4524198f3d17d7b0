/* The table of languages, and the defaults and ceilings that come from it. */
#include <stdlib.h>

#include "protocol/run/request.h"
#include "tests/support/expect.h"

/* Released stores hold a set of languages as these bits. */
static void test_the_released_languages_keep_their_numbers(void **state) {
    (void)state;
    sy_buffer json = {0};
    sy_buffer_append_string(&json, "{");
    sy_language_set_write_json(&json, 7);
    sy_language_set_write_json(&json, 2);
    assert_string_equal(
        sy_buffer_string(&json),
        "{\"languages\":[\"assembly\",\"lox\",\"bytecode\"],\"languages\":[\"lox\"]");
    sy_buffer_free(&json);
}

static void test_every_row_is_whole(void **state) {
    (void)state;
    sy_language_set listed = 0;
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        const sy_language_info *info = sy_language_describe(language);
        listed |= sy_only_language(sy_listed_language(language));
        assert_non_null(info->engine);
        assert_non_null(info->extensions[0]);
        assert_null(info->extensions[SY_COUNT_OF(info->extensions) - 1]);
        assert_true(info->cost_model > 0 && info->memory.per_source_byte > 0);
        assert_true(sy_language_describe(info->module_language)->is_binary ||
                    info->module_language == language);
        /* A request can carry the largest source in base64. */
        assert_in_range(info->maximum_source_bytes / 3 * 4, 1, SY_MAXIMUM_BODY_BYTES);
        /* A caller without a token gets the defaults in full. */
        sy_limits defaults = sy_default_limits(&(sy_ceilings){.is_open = true}, language);
        assert_memory_equal(&defaults, &info->default_limits, sizeof defaults);
    }
    assert_int_equal(listed, SY_ALL_LANGUAGES);
}

static void test_a_module_is_known_by_its_first_bytes(void **state) {
    (void)state;
    sy_module *module = sy_test_module(SY_AS_LOX, "print 1;");
    size_t length;
    char *bytes = sy_module_encode(module, &length);
    sy_language language = SY_LANGUAGE_LOX;
    assert_false(sy_language_of_bytes("print 1;", 8, &language));
    assert_false(sy_language_of_bytes(bytes, 3, &language));
    assert_true(sy_language_of_bytes(bytes, length, &language));
    assert_int_equal(language, SY_LANGUAGE_BYTECODE);
    free(bytes);
    sy_module_free(module);
}

static void test_a_chosen_ceiling_binds_every_language(void **state) {
    (void)state;
    sy_ceilings ceilings = {.chosen.instructions = 500, .chosen_open.heap_bytes = 700};
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        const sy_language_info *info = sy_language_describe(language);
        ceilings.is_open = false;
        assert_int_equal(sy_ceilings_for(&ceilings, language).instructions, 500);
        assert_int_equal(sy_ceilings_for(&ceilings, language).heap_bytes,
                         info->ceilings.heap_bytes);
        ceilings.is_open = true;
        assert_int_equal(sy_ceilings_for(&ceilings, language).instructions, 500);
        assert_int_equal(sy_ceilings_for(&ceilings, language).heap_bytes, 700);

        sy_limits limits = SY_LIMITS_NOT_GIVEN;
        limits.call_depth = 9;
        sy_limits_complete(&limits, &ceilings, language);
        assert_int_equal(limits.instructions, 500);
        assert_int_equal(limits.call_depth, 9);
        assert_int_equal(limits.output_bytes, info->default_limits.output_bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_released_languages_keep_their_numbers),
        cmocka_unit_test(test_every_row_is_whole),
        cmocka_unit_test(test_a_module_is_known_by_its_first_bytes),
        cmocka_unit_test(test_a_chosen_ceiling_binds_every_language),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
