/* Importing a roster into a course that already has students. */
#include "tests/support/course.h"

static sy_test_reply import(const char *query, const char *file) {
    return sy_ask(sy_class.admin, sy_test_format("POST /v1/roster%s", query), file);
}

static void test_shifted_row_numbers_move_no_marks(void **state) {
    (void)state;
    sy_class_open("");
    sy_class_set_problem("");
    sy_test_reply first = import("", "ID,Name\n1,Ada Doe\n2,Bob Roe\n");
    sy_class_judge(sy_test_word_of(sy_test_text(first, "students.0.token")), SY_RIGHT);
    static const char *const queries[] = {"", "?column=ID", "?replace=true"};
    for (size_t index = 0; index < SY_COUNT_OF(queries); index++) {
        assert_problem(import(queries[index], "ID,Name\n1,Aaron Poe\n2,Ada Doe\n3,Bob Roe\n"), 409,
                       "Row 2 would give the account \"1\" of Ada Doe to Aaron Poe");
    }
    assert_reply(
        sy_get(sy_class.teacher, "/v1/problems/double/gradebook"), 200,
        "{'students': [{'full_name': 'Ada Doe', 'score': 4}, {'full_name': 'Bob Roe'}, {}, {}]}");
}

static void test_who_counts_as_the_same_person(void **state) {
    (void)state;
    static const struct {
        const char *column;
        const char *before; /* the full name and the address */
        const char *after;
        int status;
    } cases[] = {
        {"login", "Ada Doe,", "'DOE, Ada',a@x", 200},
        {"login", "Ada Doe,a@x", "Ada M. Doe,A@x", 200},
        {"login", "Ada Doe,a@x", "Ada Doe,new@x", 200},
        {"login", "Ada Doe,", ",a@x", 200},
        {"login", "Ada Doe,a@x", ",", 200},
        {"login", "Jo O Neil,", "Jo\u00A0O’Neil,", 200},
        {"id", "Ada Doe,a@x", "Ada Doe,", 200},
        {"login", "John Doe,", "Jane Doe,", 409},
        {"login", "John Doe,jdoe@x", "Jane Doe,jdoe@x", 409},
        {"login", ",john@x", ",jane@x", 409},
        {"login", "Jo Li,", "Jo Li Wu,", 409},
        {"id", "Jo Li,one@x", "Jo Li,other@x", 409},
        {"id", "Ada Doe,", ",aaron@x", 409},
    };
    sy_class_open("");
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        const char *column = cases[index].column;
        const char *query = sy_test_format("?column=%s", column);
        assert_status(import(query, sy_test_format("%s,name,email\n%zu,%s", column, index,
                                                   cases[index].before)),
                      200);
        assert_status(import(query, sy_test_format("%s,name,email\n%zu,%s", column, index,
                                                   cases[index].after)),
                      cases[index].status);
    }
}

static void test_a_changed_name_needs_saying_so(void **state) {
    (void)state;
    sy_class_open("");
    import("", "login,name\nada,Ada Byron\n");
    assert_problem(import("", "login,name\nada,Ada King\n"), 409, "`update`");
    assert_reply(import("?update=true", "login,name\nada,Ada King\n"), 200,
                 "{'students': [{'full_name': 'Ada King', 'previous_full_name': 'Ada Byron'}]}");
    sy_ask(sy_class.admin, "DELETE /v1/tokens/3", NULL);
    assert_problem(sy_ask(sy_class.admin, "POST /v1/tokens",
                          "{'name': 'ada', 'role': 'student', 'full_name': 'Ada Poe'}"),
                   409, "revoked account");
}

#define HEADER "Name,ID number,Email address\n"

static void test_addresses_name_a_class_in_which_a_number_is_missing(void **state) {
    (void)state;
    static const char file[] = HEADER "Cy,11,cy@x\nDi,,di@x\n";
    sy_class_open("");
    assert_reply(import("", file), 200,
                 "{'column': 'Email address', 'students': [{'name': 'cy@x'}, {'name': 'di@x'}]}");
    assert_reply(import("", file), 200, "{'created': 0}");
}

static void test_a_class_that_is_named_by_numbers_stays_so(void **state) {
    (void)state;
    sy_class_open("");
    import("", HEADER "Cy,11,cy@x\n");
    assert_reply(import("", HEADER "Cy,11,cy@x\nDi,,di@x\nEd,12,ed@x\n"), 200,
                 "{'created': 2, 'students': [{'name': '11'}, {'name': 'di@x'}, {'name': '12'}]}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_CLASS_TEST(test_shifted_row_numbers_move_no_marks),
        SY_CLASS_TEST(test_who_counts_as_the_same_person),
        SY_CLASS_TEST(test_a_changed_name_needs_saying_so),
        SY_CLASS_TEST(test_addresses_name_a_class_in_which_a_number_is_missing),
        SY_CLASS_TEST(test_a_class_that_is_named_by_numbers_stays_so),
    };
    return SY_RUN_ON_BOTH_STORES(tests);
}
