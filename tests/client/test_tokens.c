/* Saved tokens, and the commands that make new ones. */
#include "tests/support/classroom.h"
#include "tests/support/pseudo_terminal.h"

#include <stdlib.h>

#define LOGINS "$HOME/.config/stackyard/logins.json"
#define ROSTER "printf 'username\\nbob\\ncy\\n' > class.csv; "

static void test_a_saved_token_is_private(void **state) {
    (void)state;
    assert_shell("chmod 644 " LOGINS "; umask 0; stackyard login > /dev/null; stat -c %a " LOGINS
                 " $HOME/.config/stackyard",
                 0, "600\n700\n", "");
    assert_says("stackyard logout && ! grep sy_ " LOGINS, "logged out of http://");
    assert_refused("stackyard whoami", 64, "you are not logged in there");
    assert_refused("stackyard login", 64, "no token was given");
    assert_refused("HOME=$PWD/new stackyard problems", 64, "start with 'stackyard login SERVER'");
}

static void test_a_typed_token_is_not_shown(void **state) {
    (void)state;
    const char *token = sy_sprintf("%s", sy_shell("cat course/admin-token").out);
    sy_pseudo_terminal terminal = sy_pseudo_terminal_start(ADA "stackyard login $SERVER");
    sy_pseudo_terminal_expect(&terminal, "Token: ");
    sy_pseudo_terminal_type(&terminal, token);
    sy_pseudo_terminal_expect(&terminal, "logged in as admin");
    assert_null(memmem(terminal.screen.bytes, terminal.screen.length, "sy_", 3));
    assert_int_equal(sy_pseudo_terminal_finish(&terminal), 0);
}

static void test_no_error_quotes_a_token(void **state) {
    (void)state;
    static const char *const mistakes[] = {
        "stackyard login $SERVER $T", "stackyard login $T", "stackyard whoami --token=$T",
        "stackyard submit sum $T.lox", ("echo \"{$T\" > " LOGINS "; stackyard whoami")};
    const char *token = sy_sprintf("%.46s", sy_shell("cat course/admin-token").out);
    setenv("T", token, 1);
    for (size_t index = 0; index < sizeof mistakes / sizeof *mistakes; index++) {
        sy_outcome outcome = sy_shell(mistakes[index]);
        assert_int_not_equal(outcome.exit_code, 0);
        assert_contains(outcome.err, "stackyard: ");
        assert_null(strstr(outcome.err, token + strlen("sy_")));
    }
}

static void test_a_wrong_token_does_not_replace_a_good_one(void **state) {
    (void)state;
    assert_refused("echo sy_mistyped | stackyard login $SERVER", 64, "401");
    assert_says("stackyard whoami", "admin (admin)");
}

/* A server refuses a token that it does not know, and only a token allows so high a limit. */
static void test_a_token_goes_only_to_its_own_server(void **state) {
    (void)state;
    unsetenv("STACKYARD_DATABASE"); /* It has a course of its own. */
    sy_test_server *other = sy_test_server_start("--data-dir other --workers 1");
    setenv("OTHER", other->address, 1);
    sy_scratch_write("one.lox", "print 1;");
    assert_shell("stackyard run one.lox --instructions 3G --server ${SERVER#http://}/", 0, "1\n",
                 "");
    assert_shell(
        "http_proxy=$OTHER no_proxy= stackyard run one.lox --instructions 3G --server $SERVER", 0,
        "1\n", "");
    assert_shell("stackyard run one.lox --server $OTHER", 0, "1\n", "");
    assert_says("stackyard disasm one.lox --server $OTHER", "PRINT");
    assert_refused("stackyard problems --server $OTHER", 64, "you are not logged in there");
    assert_refused("stackyard login $OTHER", 64, "no token was given");
    assert_says("stackyard login $OTHER < other/admin-token && stackyard whoami", other->address);
    assert_says("stackyard login $SERVER > /dev/null && stackyard token list", "alan");
    sy_test_server_stop(other);
}

static void test_a_replaced_token_reaches_the_same_work(void **state) {
    (void)state;
    assert_says("stackyard problem push sum;" ADA "stackyard submit sum right.lox", "10/10");
    assert_refused("stackyard token create ada", 64, "already has a token");
    assert_refused("stackyard token replace adaa", 64, "nobody is named 'adaa'");
    assert_refused("stackyard token revoke ''", 64, "nobody is named ''");
    assert_refused("stackyard token replace admin", 64, "reset-admin-token");
    assert_shell("stackyard token replace ADA -o new", 0, "", "");
    assert_refused(ADA "stackyard submissions", 64, "401");
    assert_says(ADA "stackyard login < new && stackyard submissions", "10/10");
    assert_says("stackyard token revoke ada && stackyard token list", "ada    student  yes\n");
    assert_refused(ADA "stackyard submissions", 64, "401");
    assert_says("stackyard gradebook", "\"ada\",,,10,");
}

static void test_a_person_is_corrected_or_removed(void **state) {
    (void)state;
    assert_says("stackyard problem push sum;" ADA "stackyard submit sum right.lox", "10/10");
    assert_refused("stackyard person edit ada", 64, "give --name");
    assert_refused("stackyard person edit ada --name alan", 64, "is taken");
    assert_says("stackyard person edit ada --name lovelace --email a@example.org && " ADA
                "stackyard whoami",
                "lovelace  student  a@example.org\nlovelace (student)");
    assert_refused("stackyard person remove ada", 64, "nobody is named 'ada'");
    assert_refused("stackyard person remove lovelace", 64, "has 1 submission");
    assert_says("stackyard person remove alan && stackyard person remove lovelace --erase &&"
                "stackyard gradebook | wc -l",
                "removed alan\nremoved lovelace\n1\n");
}

static void test_no_token_is_made_that_has_nowhere_to_go(void **state) {
    (void)state;
    assert_refused(ROSTER "stackyard roster import class.csv -o none/tokens.csv", 74,
                   "cannot make");
    assert_refused("stackyard roster import class.csv -o class.csv", 64, "class.csv exists");
    assert_refused("stackyard roster import class.csv >&-", 74, "closed");
    assert_refused("stackyard roster import class.csv --column Nickname -o tokens.csv", 64,
                   "Nickname");
    assert_shell("stackyard roster import class.csv -o tokens.csv && stat -c %a tokens.csv", 0,
                 "600\n",
                 "stackyard: 2 students, named by the column \"username\"; 2 new tokens\n");
}

static void test_tokens_that_cannot_be_written_are_kept(void **state) {
    (void)state;
    assert_refused(ROSTER "stackyard roster import class.csv > /dev/full", 74, "is kept in");
    assert_says("cd $HOME/.config/stackyard; stat -c %a tokens-*;"
                "grep bob tokens-* | cut -d, -f5 | HOME=$PWD/bob stackyard login $SERVER",
                "600\nlogged in as bob");
    assert_refused("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; stackyard token replace bob >&4", 74,
                   "is kept in");
    assert_refused("STACKYARD_TOKEN=$(cat course/admin-token) HOME=$PWD/class.csv "
                   "stackyard token replace bob --server $SERVER > /dev/full",
                   74, "here they are:\nsy_");
}

static void test_a_roster_holds_only_its_students(void **state) {
    (void)state;
    sy_scratch_write("class.csv", "Autumn term\r\n\r\nStudent ID;Name;Mark\r\n---;---;---\r\n"
                                  "007;\"=Bond; James\";3\r\n8;Total;4\r\nTotal;;7\r\n```\r\n");
    assert_says("stackyard roster import class.csv -o tokens.csv 2>&1", "2 students");
    assert_says("cat tokens.csv", "\"'007\",\"'=Bond; James\",\"\",\"created\",sy_");
    assert_says("stackyard roster import tokens.csv 2>&1", "; 0 new tokens");
    assert_says("stackyard roster import class.csv --replace 2>&1", "; 2 new tokens");
}

static void test_an_import_says_what_it_did_not_read_and_what_it_changed(void **state) {
    (void)state;
    sy_scratch_write("class.csv",
                     "Matrikelnummer;Vorname;Nachname;Post\n12;Jo;Li;jo@example.org\n");
    assert_refused("stackyard roster import class.csv", 64, "\"Matrikelnummer\", \"Vorname\"");
    assert_says("stackyard roster import class.csv --column Matrikelnummer 2>&1",
                "(--name-column) if they are under one of \"Vorname\", \"Nachname\", \"Post\".");
    assert_says("stackyard roster import class.csv --column Matrikelnummer"
                " --name-column Vorname+Nachname --email-column Post 2>&1",
                "\"12\",\"Jo Li\",\"jo@example.org\"");
    sy_scratch_write("later.csv", "Student ID,Name\n12,Jo Wu\n");
    assert_refused("stackyard roster import later.csv", 64, "--update");
    assert_says("stackyard roster import later.csv --update 2>&1",
                "12: \"Jo Li\" is now \"Jo Wu\"");
}

static void test_a_class_is_not_enrolled_twice_under_other_names(void **state) {
    (void)state;
    sy_scratch_write("first.csv", "Name,Email\nBob B,bob@example.org\n");
    sy_scratch_write("second.csv", "Login,Email\nbob,Bob@example.org\ncy,cy@example.org\n");
    assert_says("stackyard roster import first.csv 2>&1", "; 1 new token\n");
    assert_refused("stackyard roster import second.csv", 64, "the address of \"bob@example.org\"");
    assert_says("stackyard roster import second.csv --column email 2>&1", "; 1 new token\n");
}

static void test_a_list_longer_than_a_page_is_whole(void **state) {
    (void)state;
    assert_says("(echo username; seq -f s%g 1100) | stackyard roster import - > /dev/null &&"
                "stackyard token list | grep -c student",
                "1102\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_CLASSROOM_TEST(test_a_saved_token_is_private),
        SY_CLASSROOM_TEST(test_a_typed_token_is_not_shown),
        SY_CLASSROOM_TEST(test_no_error_quotes_a_token),
        SY_CLASSROOM_TEST(test_a_wrong_token_does_not_replace_a_good_one),
        SY_CLASSROOM_TEST(test_a_token_goes_only_to_its_own_server),
        SY_CLASSROOM_TEST(test_a_replaced_token_reaches_the_same_work),
        SY_CLASSROOM_TEST(test_a_person_is_corrected_or_removed),
        SY_CLASSROOM_TEST(test_no_token_is_made_that_has_nowhere_to_go),
        SY_CLASSROOM_TEST(test_tokens_that_cannot_be_written_are_kept),
        SY_CLASSROOM_TEST(test_a_roster_holds_only_its_students),
        SY_CLASSROOM_TEST(test_an_import_says_what_it_did_not_read_and_what_it_changed),
        SY_CLASSROOM_TEST(test_a_class_is_not_enrolled_twice_under_other_names),
        SY_CLASSROOM_TEST(test_a_list_longer_than_a_page_is_whole),
    };
    return SY_RUN_ON_BOTH_STORES(tests);
}
