#include "tests/support/course.h"

#include "server/store/driver.h"
#include "tests/support/judge_forms.h"
#include "tests/support/postgres.h"

#include <signal.h>
#include <stdio.h>

sy_test_course sy_class;
static bool uses_postgres;

/* ---- Stores and servers ---- */

int sy_class_use_postgres(void **state) {
    (void)state;
    sy_test_postgres_create(false);
    uses_postgres = true;
    return 0;
}

int sy_class_use_durable_postgres(void **state) {
    (void)state;
    sy_test_postgres_create(true);
    uses_postgres = true;
    return 0;
}

int sy_class_leave_postgres(void **state) {
    (void)state;
    sy_test_postgres_destroy();
    uses_postgres = false;
    return 0;
}

void sy_class_take_new_store(void) {
    if (uses_postgres) {
        snprintf(sy_class.database, sizeof sy_class.database, "%s",
                 sy_test_postgres_new_database());
    }
}

int sy_class_set_up(void **state) {
    sy_class = (sy_test_course){0};
    sy_class_take_new_store();
    return sy_scratch_enter(state);
}

int sy_class_tear_down(void **state) {
    if (sy_class.server != NULL) {
        sy_class_stop(SIGTERM);
    }
    return sy_scratch_leave(state);
}

const char *sy_class_store_flags(void) {
    return sy_test_format("--data-dir data %s %s", sy_class.database[0] != '\0' ? "--database" : "",
                          sy_class.database);
}

sy_test_server *sy_class_serve(const char *flags) {
    return sy_class.server =
               sy_test_server_start(sy_test_format("%s %s", sy_class_store_flags(), flags));
}

void sy_class_stop(int signal_number) {
    sy_test_server *server = sy_class.server;
    sy_class.server = NULL;
    assert_int_equal(kill(server->pid, signal_number), 0);
    assert_int_equal(sy_test_server_wait(server), signal_number == SIGKILL ? SIGKILL : 0);
}

sy_test_word sy_test_word_of(const char *text) {
    sy_test_word word;
    snprintf(word.text, sizeof word.text, "%.*s", (int)strcspn(text, "\n"), text);
    return word;
}

sy_test_word sy_class_enrol(const char *name, const char *role) {
    sy_test_reply reply = sy_ask(sy_class.admin, "POST /v1/tokens",
                                 sy_test_format("{'name': '%s', 'role': '%s'}", name, role));
    assert_status(reply, 201);
    return sy_test_word_of(sy_test_text(reply, "token"));
}

void sy_class_open(const char *flags) {
    sy_class_serve(flags);
    sy_class.admin = sy_test_word_of(sy_shell("cat data/admin-token").out);
    sy_class.teacher = sy_class_enrol("teacher", "instructor");
    sy_class.ada = sy_class_enrol("ada", "student");
    sy_class.bob = sy_class_enrol("bob", "student");
}

/* ---- Requests ---- */

typedef struct {
    char method[8];
    char target[512];
} request_line;

static request_line split(const char *request) {
    request_line line;
    assert_int_equal(sscanf(request, "%7s %511s", line.method, line.target), 2);
    return line;
}

int sy_ask_begin(sy_test_word token, const char *request, const char *body) {
    request_line line = split(request);
    sy_buffer headers = {0};
    if (token.text[0] != '\0') {
        sy_buffer_format(&headers, "Authorization: Bearer %s\r\n", token.text);
    }
    for (const char *rest = strchr(request, '\n'); rest != NULL; rest = strchr(rest + 1, '\n')) {
        sy_buffer_format(&headers, "%.*s\r\n", (int)strcspn(rest + 1, "\n"), rest + 1);
    }
    sy_buffer quoted = body == NULL ? (sy_buffer){0} : sy_test_quoted(body);
    int connection = sy_test_connect(sy_class.server);
    sy_test_send_with_headers(connection, line.method, line.target, sy_buffer_string(&headers),
                              quoted.bytes);
    sy_buffer_free(&headers);
    sy_buffer_free(&quoted);
    return connection;
}

sy_test_reply sy_ask_finish(int connection, const char *request) {
    request_line line = split(request);
    return sy_test_finish(connection, line.method, line.target);
}

sy_test_reply sy_ask(sy_test_word token, const char *request, const char *body) {
    return sy_ask_finish(sy_ask_begin(token, request, body), request);
}

sy_test_reply sy_get(sy_test_word token, const char *format, ...) {
    char request[512] = "GET ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(request + strlen(request), sizeof request - strlen(request), format, arguments);
    va_end(arguments);
    return sy_ask(token, request, NULL);
}

sy_test_reply sy_class_set_problem(const char *members) {
    return sy_ask(sy_class.teacher, "PUT /v1/problems/double",
                  sy_test_format("{'title': 'Double', %s%s" SY_DOUBLING_TESTS "}", members,
                                 members[0] == '\0' ? "" : ", "));
}

sy_test_reply sy_class_submit(sy_test_word token, const char *source) {
    return sy_ask(token, "POST /v1/problems/double/submissions",
                  sy_test_program_body("lox", source, ""));
}

sy_test_reply sy_class_await(sy_test_word token, sy_test_reply acknowledgement) {
    assert_status(acknowledgement, 202);
    sy_test_reply reply = sy_get(token, "%s?wait=55", sy_test_header(acknowledgement, "Location"));
    assert_reply(reply, 200, "{'state': 'done'}");
    return reply;
}

sy_test_reply sy_class_judge(sy_test_word token, const char *source) {
    return sy_class_await(token, sy_class_submit(token, source));
}

/* ---- The database ---- */

static sy_database *begin(bool writes) {
    const char *address = sy_class.database[0] != '\0' ? sy_class.database : "data/stackyard.db";
    sy_database *database = sy_database_new(&(sy_database_settings){.address = address});
    assert_non_null(database);
    sy_database_begin(database, writes);
    return database;
}

static void commit(sy_database *database) {
    if (!sy_database_commit(database)) {
        fail_msg("%s", sy_database_failure(database));
    }
    sy_database_free(database);
}

void sy_class_execute(const char *sql) {
    sy_database *database = begin(true);
    sy_database_run_script(database, sql);
    commit(database);
}

long long sy_class_count(const char *sql) {
    sy_database *database = begin(false);
    long long count = sy_database_read_number(database, sql);
    commit(database);
    return count;
}

void sy_class_await_all(void) {
    assert_eventually(sy_class_count("SELECT COUNT(*) FROM queue") == 0);
}

#define NOTE_REWRITE "BEGIN INSERT INTO rewrites VALUES (NEW.entry);"

void sy_class_watch_rewrites(void) {
    sy_class_execute("CREATE TABLE rewrites (entry BIGINT)");
    sy_class_execute(sy_class.database[0] == '\0'
                         ? "CREATE TRIGGER watch AFTER UPDATE ON results " NOTE_REWRITE " END"
                         : "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS "
                           "'" NOTE_REWRITE " RETURN NEW; END';"
                           "CREATE TRIGGER watch AFTER UPDATE ON results FOR EACH ROW "
                           "EXECUTE FUNCTION note()");
}

/* ---- Replies ---- */

static bool matches(json_t *expected, json_t *value) {
    bool same = true;
    if (json_is_object(expected)) {
        const char *name = NULL;
        json_t *member = NULL;
        json_object_foreach(expected, name, member) {
            same = same && matches(member, json_object_get(value, name));
        }
        return same && json_is_object(value);
    }
    if (json_is_array(expected)) {
        for (size_t index = 0; index < json_array_size(expected); index++) {
            same = same && matches(json_array_get(expected, index), json_array_get(value, index));
        }
        return same && json_is_array(value) && json_array_size(value) == json_array_size(expected);
    }
    return json_is_null(expected) ? value == NULL : json_equal(expected, value);
}

const char *sy_reply_mismatch(sy_test_reply reply, int status, const char *expected) {
    bool same = reply.status == status;
    if (same && expected != NULL) {
        sy_buffer text = sy_test_quoted(expected);
        json_t *json = json_loads(text.bytes, 0, NULL);
        assert_non_null(json);
        same = matches(json, reply.json);
        json_decref(json);
        sy_buffer_free(&text);
    }
    return same ? NULL
                : sy_test_format("expected %d %.300s\ngot %d %.600s", status,
                                 expected == NULL ? "" : expected, reply.status, reply.body);
}
