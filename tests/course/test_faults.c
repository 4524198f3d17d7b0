/* Faults in what is stored and in the data directory. None may become a mark or half a course. */
#include "tests/support/course.h"

#include <signal.h>

/* Leaves the entry 1, a submission, and 2, a job, both in the queue, and no server. */
static void leave_work_queued(void) {
    sy_class_open("");
    sy_class_set_problem("");
    sy_class_judge(sy_class.ada, SY_RIGHT);
    sy_class_await(sy_class.ada,
                   sy_ask(sy_class.ada, "POST /v1/jobs",
                          "{'language': 'lox', 'source': '', 'limits': {'instructions': 5000}}"));
    sy_class_stop(SIGTERM);
    sy_class_execute(
        "UPDATE entries SET pending = 1; INSERT INTO queue (entry, account, lane, turn)"
        " SELECT id, account, id - 1, 1 FROM entries");
}

static void expect_patience_without(const char *table) {
    leave_work_queued();
    sy_class_execute(sy_test_format("ALTER TABLE %s RENAME TO away", table));
    sy_class_serve("--lease-ms 1000");
    assert_eventually(
        sy_shell(sy_test_format("grep -q 'store failed' '%s/log'", sy_class.server->folder))
            .exit_code == 0);
    assert_int_equal(sy_class_count("SELECT pending FROM entries WHERE id = 1"), 1);
    sy_class_execute(sy_test_format("ALTER TABLE away RENAME TO %s", table));
    assert_reply(sy_get(sy_class.ada, "/v1/submissions/1?wait=55"), 200, "{'score': 4}");
}

static void test_work_waits_while_its_source_cannot_be_read(void **state) {
    (void)state;
    expect_patience_without("requests");
}

static void test_work_waits_while_its_tests_cannot_be_read(void **state) {
    (void)state;
    expect_patience_without("revisions");
}

static void test_work_that_cannot_run_here_gets_no_mark(void **state) {
    (void)state;
    leave_work_queued();
    sy_class_execute("DELETE FROM requests WHERE entry = 1");
    sy_class_serve("--max-instructions 4999");
    assert_reply(sy_get(sy_class.ada, "/v1/submissions/1?wait=55"), 200,
                 "{'verdict': 'internal_error', 'graded': false, 'score': null}");
    assert_reply(sy_get(sy_class.ada, "/v1/jobs/2?wait=55"), 200, "{'status': 'internal_error'}");
    sy_class_execute("DELETE FROM revisions");
    assert_reply(sy_class_judge(sy_class.bob, SY_RIGHT), 200, "{'graded': false}");
}

static void test_a_copy_that_fails_leaves_nothing(void **state) {
    (void)state;
    leave_work_queued();
    assert_refused("stackyardd --data-dir data backup none/b.db", 1, "cannot write none/b.db");
    assert_refused("ulimit -f 8; stackyardd --data-dir data backup b.db", 1, "cannot");
    sy_class_execute("DROP TABLE rejudged");
    assert_refused("stackyardd --data-dir data backup b.db", 1, "cannot read the database");
    assert_shell("ls", 0, "data\n", "");
    assert_refused("mv data old; stackyardd --data-dir data restore old/stackyard.db", 1,
                   "cannot read the database");
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM accounts"), 0);
}

static void test_the_admins_token_is_never_one_that_nobody_has(void **state) {
    (void)state;
    sy_class_open("");
    assert_refused("mv data/admin-token kept; mkdir data/admin-token;"
                   "stackyardd --data-dir data reset-admin-token",
                   1, "cannot write data/admin-token");
    assert_status(sy_get(sy_class.admin, "/v1/tokens"), 200);
    sy_class_stop(SIGTERM);

    assert_shell("rm -r data && mkdir data && cp kept data/admin-token", 0, "", "");
    sy_class_serve("");
    assert_reply(sy_get(sy_class.admin, "/v1/tokens"), 200, "{'tokens': [{'name': 'admin'}]}");
}

int main(void) {
    const struct CMUnitTest files[] = {
        SY_CLASS_TEST(test_a_copy_that_fails_leaves_nothing),
        SY_CLASS_TEST(test_the_admins_token_is_never_one_that_nobody_has),
    };
    const struct CMUnitTest tests[] = {
        SY_CLASS_TEST(test_work_waits_while_its_source_cannot_be_read),
        SY_CLASS_TEST(test_work_waits_while_its_tests_cannot_be_read),
        SY_CLASS_TEST(test_work_that_cannot_run_here_gets_no_mark),
    };
    return SY_RUN_ON_SQLITE(files) + SY_RUN_ON_BOTH_STORES(tests);
}
