/* The store's threads: whose turn it is, what a shared commit keeps, and how long the log grows. */
#include "server/store/schema.h"
#include "server/store/store.h"
#include "tests/support/course.h"

#include <sys/param.h>
#include <sys/stat.h>

typedef struct {
    sy_operation operation;
    char name;
    enum { KEEP, UNDO, BREAK } ending;
} step;

static uv_loop_t loop;
static sy_store *store;
static uv_sem_t entered;
static uv_sem_t released;
static char order[32];
static size_t event_count;

static bool hold_writer(sy_operation *operation, sy_database *database) {
    (void)operation, (void)database;
    uv_sem_post(&entered);
    uv_sem_wait(&released);
    return true;
}

static bool run_step(sy_operation *operation, sy_database *database) {
    const step *self = (step *)operation;
    order[strlen(order)] = self->name;
    sy_database_execute(database, "UPDATE probe SET writes = writes + 1");
    if (self->ending == BREAK) {
        sy_database_execute(database, "UPDATE probe SET writes = NULL");
    }
    sy_operation_announce(operation, SY_EVENT_WORK_READY, 0);
    return self->ending != UNDO;
}

static void on_done(sy_operation *operation) {
    (void)operation;
}

static void on_event(void *context, sy_store_event event) {
    (void)context;
    event_count += event.kind == SY_EVENT_WORK_READY;
}

/* They all gather behind a commit that is under way, and so share the next. */
static void run_together(step *steps, size_t count) {
    sy_store_settings settings = {.database.address = "data/stackyard.db", .on_event = on_event};
    sy_operation holder = {.run = hold_writer, .done = on_done};
    memset(order, 0, sizeof order);
    event_count = 0;
    sy_scratch_write(settings.database.address, "");
    uv_loop_init(&loop);
    uv_sem_init(&entered, 0);
    uv_sem_init(&released, 0);
    store = sy_store_start(&loop, &settings, sy_schema_open(&settings.database));
    sy_store_submit(store, SY_STORE_WRITE, &holder);
    uv_sem_wait(&entered);
    for (step *each = steps; each < steps + count; each++) {
        each->operation.run = run_step;
        each->operation.done = on_done;
        sy_store_submit(store, SY_STORE_WRITE, &each->operation);
    }
    uv_sem_post(&released);
    uv_run(&loop, UV_RUN_DEFAULT);
    sy_store_free(store);
    assert_int_equal(uv_loop_close(&loop), 0);
}

static void test_owners_take_turns_after_the_server(void **state) {
    (void)state;
    step steps[] = {{{.owner = 1}, 'a', KEEP}, {{.owner = 1}, 'b', KEEP},
                    {{.owner = 1}, 'c', KEEP}, {{.owner = 2}, 'X', KEEP},
                    {{.owner = 2}, 'Y', KEEP}, {{.owner = 0}, '!', KEEP}};
    run_together(steps, SY_COUNT_OF(steps));
    assert_string_equal(order, "!aXbYc");
}

static void test_one_that_is_undone_leaves_the_others(void **state) {
    (void)state;
    step steps[] = {{.name = 'a'}, {.name = 'b', .ending = UNDO}, {.name = 'c'}};
    run_together(steps, SY_COUNT_OF(steps));
    assert_int_equal(steps[1].operation.outcome, SY_UNDONE);
    assert_int_equal(steps[2].operation.outcome, SY_COMMITTED);
    assert_int_equal(sy_class_count("SELECT writes FROM probe"), 2);
    assert_int_equal(event_count, 2);
}

static void test_a_failure_acknowledges_none(void **state) {
    (void)state;
    step steps[] = {{.name = 'a'}, {.name = 'b', .ending = BREAK}, {.name = 'c'}};
    run_together(steps, SY_COUNT_OF(steps));
    for (size_t index = 0; index < SY_COUNT_OF(steps); index++) {
        assert_int_equal(steps[index].operation.outcome, SY_STORE_FAILED);
    }
    assert_int_equal(sy_class_count("SELECT writes FROM probe"), 0);
    assert_int_equal(event_count, 0);
}

/* Each read starts before the one before it ends. */
static void read_without_a_gap(void *settings) {
    sy_database *readers[] = {sy_database_new(settings), sy_database_new(settings)};
    for (size_t turn = 0; uv_sem_trywait(&released) != 0; turn = 1 - turn) {
        sy_database_begin(readers[turn], false);
        sy_database_execute(readers[turn], "SELECT COUNT(*) FROM accounts");
        sy_database_rollback(readers[1 - turn]);
        uv_sleep(2);
    }
    sy_database_free(readers[0]);
    sy_database_free(readers[1]);
}

static void test_readers_cannot_make_the_log_grow_for_ever(void **state) {
    (void)state;
    sy_database_settings settings = {.address = "course.db"};
    sy_scratch_write(settings.address, "");
    sy_database *writer = sy_schema_open(&settings);
    uv_thread_t reader;
    uv_sem_init(&released, 0);
    assert_int_equal(uv_thread_create(&reader, read_without_a_gap, &settings), 0);
    off_t longest = 0;
    for (size_t mebibytes = 0; mebibytes < 160; mebibytes += 4) {
        struct stat log = {0};
        sy_database_run_script(writer, "UPDATE probe SET writes = randomblob(4 << 20)");
        stat("course.db-wal", &log);
        longest = MAX(longest, log.st_size);
    }
    uv_sem_post(&released);
    uv_thread_join(&reader);
    assert_null(sy_database_failure(writer));
    sy_database_free(writer);
    assert_in_range(longest, 4 << 20, 100 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_CLASS_TEST(test_owners_take_turns_after_the_server),
        SY_CLASS_TEST(test_one_that_is_undone_leaves_the_others),
        SY_CLASS_TEST(test_a_failure_acknowledges_none),
        SY_CLASS_TEST(test_readers_cannot_make_the_log_grow_for_ever),
    };
    return SY_RUN_ON_SQLITE(tests);
}
