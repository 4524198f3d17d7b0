/* A real server with a course on it, in either store. In bodies and expected JSON, an apostrophe
 * stands for a quotation mark. */
#pragma once

#include "tests/support/expect.h"
#include "tests/support/http.h"
#include "tests/support/scratch.h"

typedef struct {
    char text[64];
} sy_test_word;

typedef struct {
    sy_test_server *server; /* the one that requests go to, or NULL */
    char database[160];     /* a URL, or empty for SQLite in the scratch folder's data/ */
    sy_test_word admin;     /* tokens */
    sy_test_word teacher;
    sy_test_word ada;
    sy_test_word bob;
} sy_test_course;

extern sy_test_course sy_class;

/* Each test gets a scratch folder and an empty store, and its last server must stop cleanly. */
int sy_class_set_up(void **state);
int sy_class_tear_down(void **state);
#define SY_CLASS_TEST(test) \
    cmocka_unit_test_setup_teardown(test, sy_class_set_up, sy_class_tear_down)

/* A group's set-ups, and its tear-down: its tests then use PostgreSQL. */
int sy_class_use_postgres(void **state);
int sy_class_use_durable_postgres(void **state);
int sy_class_leave_postgres(void **state);
#define SY_RUN_ON_POSTGRES(tests) \
    cmocka_run_group_tests_name("PostgreSQL", tests, sy_class_use_postgres, sy_class_leave_postgres)
#define SY_RUN_ON_SQLITE(tests) cmocka_run_group_tests_name("SQLite", tests, NULL, NULL)
#define SY_RUN_ON_BOTH_STORES(tests) (SY_RUN_ON_SQLITE(tests) + SY_RUN_ON_POSTGRES(tests))

/* Under PostgreSQL, goes on with a new, empty database. */
void sy_class_take_new_store(void);
/* The flags that give stackyardd this store. */
const char *sy_class_store_flags(void);
/* Starts a server on the store, which requests then go to. Any other is left running. */
sy_test_server *sy_class_serve(const char *flags);
/* The same, and then gives the four people their tokens. */
void sy_class_open(const char *flags);
/* Ends the server with SIGTERM, which must be clean, or with SIGKILL. */
void sy_class_stop(int signal_number);
sy_test_word sy_class_enrol(const char *name, const char *role);
sy_test_word sy_test_word_of(const char *text);

#define SY_NO_TOKEN ((sy_test_word){""})

/* A request line such as "GET /v1/me", which more header lines may follow after newlines. The body
 * may be NULL. The reply must fit openapi.yaml. */
sy_test_reply sy_ask(sy_test_word token, const char *request, const char *body);
/* The same in two halves. */
int sy_ask_begin(sy_test_word token, const char *request, const char *body);
sy_test_reply sy_ask_finish(int connection, const char *request);
sy_test_reply sy_get(sy_test_word token, const char *format, ...) SY_PRINTF(2);

/* Doubles a number: two tests in the open, and a hidden one worth two points. */
#define SY_DOUBLING_TESTS                                                         \
    "'tests': [{'stdin': '1', 'expected': '2'}, {'stdin': '2', 'expected': '4'}," \
    " {'name': 'big', 'stdin': '7001', 'expected': '14002', 'hidden': true, 'points': 2}]"
#define SY_RIGHT "print readNumber() * 2;"
#define SY_HALF_RIGHT "print min(readNumber() * 2, 4);"
#define SY_WRONG "print 0;"
/* It needs SY_TEST_ENDLESS_FLAGS. */
#define SY_CHATTY_ENDLESS_JOB                                   \
    "{'language': 'lox', 'source': 'print 7; while (true) {}'," \
    " 'limits': {'instructions': 1e15, 'time_ms': 120000}}"

/* Sets that problem as "double", with more members such as "'max_attempts': 1", or "". */
sy_test_reply sy_class_set_problem(const char *members);
sy_test_reply sy_class_submit(sy_test_word token, const char *source);
/* Each gives the submission once it is done. */
sy_test_reply sy_class_await(sy_test_word token, sy_test_reply acknowledgement);
sy_test_reply sy_class_judge(sy_test_word token, const char *source);
/* Waits for the stored queue to empty. */
void sy_class_await_all(void);

/* Straight to the database, in the store's portable SQL. */
void sy_class_execute(const char *sql);
long long sy_class_count(const char *sql);
/* From now on, the table `rewrites` gets a row whenever a result is written over another. */
void sy_class_watch_rewrites(void);

/* An object needs only the members that are expected, of which a null must be absent. */
const char *sy_reply_mismatch(sy_test_reply reply, int status, const char *expected);
#define assert_reply(reply, status, expected)                              \
    do {                                                                   \
        const char *mismatch = sy_reply_mismatch(reply, status, expected); \
        if (mismatch != NULL) {                                            \
            fail_msg("%s", mismatch);                                      \
        }                                                                  \
    } while (0)
#define assert_status(reply, status) assert_reply(reply, status, NULL)
