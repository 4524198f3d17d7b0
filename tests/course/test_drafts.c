/* Drafts, and what a student is told before and after submitting. */
#include "tests/support/course.h"

#define PROBLEM "/v1/problems/double"
#define SAVE "PUT " PROBLEM "/drafts/lox"

static sy_test_reply save(sy_test_word token, const char *source, int version) {
    return sy_ask(token, SAVE, sy_test_format("{'source': '%s', 'version': %d}", source, version));
}

static void test_a_stale_save_gets_the_newer_text(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("");
    assert_reply(sy_get(sy_class.ada, PROBLEM "/drafts"), 200, "{'drafts': []}");
    assert_reply(save(sy_class.ada, "one", 0), 200, "{'language': 'lox', 'version': 1}");
    assert_reply(save(sy_class.ada, "two", 1), 200, "{'version': 2, 'source': null}");
    assert_reply(save(sy_class.ada, "two", 1), 200, "{'version': 2}"); /* after a lost reply */
    assert_reply(save(sy_class.ada, "two", 2), 200, "{'version': 2}");
    const int other_versions[] = {0, 1, 3};
    for (size_t index = 0; index < SY_COUNT_OF(other_versions); index++) {
        assert_reply(save(sy_class.ada, "stale", other_versions[index]), 409,
                     "{'status': 409, 'draft': {'source': 'two', 'version': 2}}");
    }
    assert_reply(save(sy_class.ada, "", 2), 200, "{'version': 3}");
    assert_reply(sy_get(sy_class.ada, PROBLEM "/drafts"), 200, "{'drafts': [{'source': ''}]}");
}

static void test_of_saves_that_cross_one_wins(void **state) {
    (void)state;
    int connections[8];
    size_t saved = 0;
    sy_class_open("");
    sy_class_set_problem("");
    for (size_t tab = 0; tab < SY_COUNT_OF(connections); tab++) {
        connections[tab] =
            sy_ask_begin(sy_class.ada, SAVE, sy_test_format("{'source': '%zu'}", tab));
    }
    for (size_t tab = 0; tab < SY_COUNT_OF(connections); tab++) {
        int status = sy_ask_finish(connections[tab], SAVE).status;
        assert_true(status == 200 || status == 409);
        saved += status == 200;
    }
    assert_int_equal(saved, 1);
}

static void test_drafts_are_their_owners_under_any_name(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("");
    save(sy_class.ada, "Zoë\\r\\n", 0);
    sy_test_sleep_ms(2);
    sy_ask(sy_class.ada, "PUT " PROBLEM "/drafts/assembly", "{'source': 'HALT'}");
    assert_status(sy_ask(sy_class.admin, "PATCH /v1/people/3", "{'name': 'augusta'}"), 200);
    assert_reply(sy_get(sy_class.ada, PROBLEM "/drafts"), 200,
                 "{'drafts': [{'language': 'assembly'}, {'source': 'Zoë\\r\\n'}]}");
    const sy_test_word others[] = {sy_class.bob, sy_class.teacher, sy_class.admin,
                                   sy_class_enrol("ada", "student")};
    for (size_t index = 0; index < SY_COUNT_OF(others); index++) {
        assert_reply(sy_get(others[index], PROBLEM "/drafts"), 200, "{'drafts': []}");
    }
    save(sy_class.bob, "his", 0);
    assert_status(sy_ask(sy_class.admin, "DELETE /v1/people/3", NULL), 204);
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM drafts"), 1);
    assert_status(sy_ask(sy_class.teacher, "DELETE " PROBLEM, NULL), 204);
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM drafts"), 0);
}

static void test_saving_the_same_text_makes_its_language_the_latest(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("");
    save(sy_class.ada, "one", 0);
    sy_ask(sy_class.ada, "PUT " PROBLEM "/drafts/assembly", "{'source': 'one'}");
    sy_test_sleep_ms(2);
    save(sy_class.ada, "one", 1);
    assert_reply(sy_get(sy_class.ada, PROBLEM "/drafts"), 200,
                 "{'drafts': [{'language': 'lox', 'version': 1}, {'language': 'assembly'}]}");
}

static void add_to_history(sy_test_word token, int source) {
    assert_status(sy_ask(token, "POST " PROBLEM "/draft-history/lox",
                         sy_test_format("{'source': '%d'}", source)),
                  204);
}

static void test_the_history_holds_its_owners_latest_thirty_texts(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("");
    add_to_history(sy_class.bob, 1);
    add_to_history(sy_class.ada, 1);
    add_to_history(sy_class.ada, 2);
    add_to_history(sy_class.ada, 1);
    assert_reply(sy_get(sy_class.ada, PROBLEM "/draft-history"), 200,
                 "{'drafts': [{'language': 'lox', 'source': '1'}, {'source': '2'}]}");
    for (int source = 3; source <= 31; source++) {
        add_to_history(sy_class.ada, source);
    }
    assert_reply(sy_get(sy_class.bob, PROBLEM "/draft-history"), 200,
                 "{'drafts': [{'source': '1'}]}");
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM draft_history WHERE account = 3"), 30);
    assert_int_equal(sy_class_count("SELECT MIN(version) FROM draft_history WHERE account = 3"), 3);
    assert_status(sy_ask(sy_class.admin, "DELETE /v1/people/3", NULL), 204);
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM draft_history"), 1);
}

static void test_bad_drafts_are_refused(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("'due_at': '2020-01-01 00:00Z'");
    sy_buffer body = {0};
    sy_buffer_format(&body, "{'source': '%*s'}", 256 << 10, "");
    assert_status(sy_ask(sy_class.ada, SAVE, sy_buffer_string(&body)), 200);
    sy_buffer_clear(&body);
    sy_buffer_format(&body, "{'version': 1, 'source': '%*s'}", (256 << 10) + 1, "");
    assert_problem(sy_ask(sy_class.ada, SAVE, sy_buffer_string(&body)), 413, "262144");
    sy_buffer_free(&body);
    assert_problem(sy_ask(sy_class.ada, SAVE, "{}"), 400, "`source` is required");
    assert_problem(save(sy_class.ada, "", -1), 400, "`version`");
    assert_problem(sy_ask(sy_class.ada, SAVE "y", "{'source': ''}"), 404, "no language");
    sy_class_set_problem("'opens_at': '2999-01-01 00:00Z'");
    assert_problem(save(sy_class.bob, "", 0), 403, "opens at");
}

static void test_a_student_is_told_where_they_stand(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem(
        "'due_at': '2020-01-01 00:00Z', 'late': {'penalty': 0.5}, 'max_attempts': 2");
    sy_test_reply before = sy_get(sy_class.ada, PROBLEM);
    assert_reply(before, 200,
                 "{'state': 'late', 'penalty': 0.5, 'attempts_left': 2, 'extension': null,"
                 " 'grade': null}");
    assert_true(strcmp(sy_test_text(before, "now"), "2024") > 0);
    sy_class_judge(sy_class.bob, SY_WRONG);
    sy_class_judge(sy_class.ada, SY_RIGHT);
    sy_class_judge(sy_class.ada, SY_WRONG);
    assert_reply(sy_get(sy_class.ada, "/v1/problems"), 200,
                 "{'problems': [{'attempts_left': 0, 'grade': {'status': 'graded', 'score': 2,"
                 " 'max_score': 4, 'penalty': 0.5, 'submission': '2', 'attempt': 1}}]}");
    sy_ask(sy_class.teacher, "PUT " PROBLEM "/extensions/ada",
           "{'due_at': '2999-01-01 00:00Z', 'extra_attempts': 1}");
    assert_reply(sy_get(sy_class.ada, PROBLEM), 200,
                 "{'state': 'open', 'penalty': 0, 'attempts_left': 1, 'grade': {'score': 4},"
                 " 'extension': {'original_due_at': '2020-01-01T00:00:00.000Z',"
                 " 'extra_attempts': 1}}");
    assert_reply(sy_get(sy_class.teacher, PROBLEM), 200,
                 "{'penalty': null, 'attempts_left': null}");
}

static void test_a_submission_is_found_by_its_key(void **state) {
    (void)state;
    static const char search[] = "/v1/submissions?idempotency_key=a%20key";
    sy_class_open("");
    sy_class_set_problem("");
    sy_class_judge(sy_class.ada, SY_WRONG);
    assert_reply(sy_get(sy_class.ada, "%s", search), 200, "{'submissions': []}");
    sy_ask(sy_class.ada, "POST " PROBLEM "/submissions\nIdempotency-Key: a key",
           sy_test_program_body("lox", SY_RIGHT, ""));
    assert_reply(sy_get(sy_class.ada, "%s", search), 200, "{'submissions': [{'attempt': 2}]}");
    assert_reply(sy_get(sy_class.bob, "%s", search), 200, "{'submissions': []}");
}

static void test_notes_explain_a_score_even_of_hidden_tests(void **state) {
    (void)state;
    sy_class_open("");
    assert_status(
        sy_ask(sy_class.teacher, "PUT " PROBLEM,
               "{'title': 'T', 'hidden': true, 'groups': [{'name': 'sample', 'scored': false},"
               " {'name': 'fast', 'cost': [{'instructions': 1, 'share': 1}, {'share': 0.5}]},"
               " {'name': 'small', 'scoring': 'all_or_nothing'},"
               " {'name': 'large', 'requires': ['small']}], 'tests': ["
               "{'group': 'sample', 'expected': '0'}, {'group': 'fast', 'expected': '0'},"
               " {'group': 'small', 'expected': '0'}, {'group': 'small', 'expected': '1'},"
               " {'group': 'large', 'expected': '0'}, {'group': 'large', 'expected': '0'}]}"),
        201);
    assert_reply(
        sy_class_judge(sy_class.ada, SY_WRONG), 200,
        "{'score': 0.5, 'result': {'notes': ["
        "'Tests \\'5\\' to \\'6\\': Skipped, since the group \\'small\\' must pass first.',"
        " 'The group \\'sample\\' does not count towards the score.',"
        " 'The group \\'small\\' earns its points only if all of its tests earn all of theirs.',"
        " '1 accepted test lost points, because this problem also scores how few instructions or"
        " how little memory a program uses.']}}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_CLASS_TEST(test_a_stale_save_gets_the_newer_text),
        SY_CLASS_TEST(test_of_saves_that_cross_one_wins),
        SY_CLASS_TEST(test_drafts_are_their_owners_under_any_name),
        SY_CLASS_TEST(test_saving_the_same_text_makes_its_language_the_latest),
        SY_CLASS_TEST(test_the_history_holds_its_owners_latest_thirty_texts),
        SY_CLASS_TEST(test_bad_drafts_are_refused),
        SY_CLASS_TEST(test_a_student_is_told_where_they_stand),
        SY_CLASS_TEST(test_a_submission_is_found_by_its_key),
        SY_CLASS_TEST(test_notes_explain_a_score_even_of_hidden_tests),
    };
    return SY_RUN_ON_BOTH_STORES(tests);
}
