/* An HTTP client that sends exactly the bytes that it is given. */
#pragma once

#include "protocol/base/buffer.h"
#include "tests/support/server.h"

#include <jansson.h>

/* The last eight stay valid. */
typedef struct {
    int status;
    const char *head;
    const char *body; /* without chunk framing, and with a NUL after it */
    size_t body_length;
    json_t *json; /* NULL unless the content type is one of JSON's, and then it must parse */
} sy_test_reply;

/* Returns a socket on which any read or write that stalls fails the test. */
int sy_test_connect(const sy_test_server *server);
/* As another caller: from 127.0.0.N, to a server on 127.0.0.1. */
int sy_test_connect_as(const sy_test_server *server, unsigned caller);
void sy_test_send(int connection, const char *text);
/* False if the server ended the connection first. */
bool sy_test_try_send(int connection, sy_bytes bytes);
/* A whole request. The body may be NULL. */
void sy_test_send_request(int connection, const char *method, const char *target, const char *body);
/* Each header ends with CRLF. */
void sy_test_send_with_headers(int connection, const char *method, const char *target,
                               const char *headers, const char *body);

sy_test_reply sy_test_receive(int connection);
/* For the reply to HEAD. */
sy_test_reply sy_test_receive_head(int connection);
bool sy_test_has_input(int connection);
/* Fails the test unless the server ends the connection without another byte. Closes it. */
void sy_test_expect_end(int connection);
/* Closes with a reset, as a client that crashes does. */
void sy_test_reset(int connection);

/* One request on a connection of its own. Fails the test unless the reply fits openapi.yaml. */
sy_test_reply sy_test_request(const sy_test_server *server, const char *method, const char *target,
                              const char *body);
/* The second half of that: it receives and checks the reply, and closes the connection. */
sy_test_reply sy_test_finish(int connection, const char *method, const char *target);
/* A request body, with more members after the source, such as "\"seed\": 1", or "". Valid until
 * the next call. */
const char *sy_test_program_body(const char *language, const char *source, const char *members);
/* POST /v1/run with such a body, which must give a 200. */
sy_test_reply sy_test_post_run(const sy_test_server *server, const char *language,
                               const char *source, const char *members);

/* "" if there is none. Valid until the next call. */
const char *sy_test_header(sy_test_reply reply, const char *name);
/* A path is like "errors.0.line". The typed forms fail the test if there is no such value. */
json_t *sy_test_json(sy_test_reply reply, const char *path);
const char *sy_test_text(sy_test_reply reply, const char *path);
long long sy_test_number(sy_test_reply reply, const char *path);

#define assert_problem(expression, expected_status, part)                                         \
    do {                                                                                          \
        sy_test_reply refusal = (expression);                                                     \
        assert_int_equal(refusal.status, expected_status);                                        \
        assert_string_equal(sy_test_header(refusal, "Content-Type"), "application/problem+json"); \
        assert_int_equal(sy_test_number(refusal, "status"), expected_status);                     \
        assert_contains(sy_test_text(refusal, "detail"), part);                                   \
    } while (0)

#define assert_ran(expression, expected_status, expected_output)           \
    do {                                                                   \
        sy_test_reply ran = (expression);                                  \
        assert_int_equal(ran.status, 200);                                 \
        assert_string_equal(sy_test_text(ran, "status"), expected_status); \
        assert_string_equal(sy_test_text(ran, "stdout"), expected_output); \
    } while (0)

/* A small job gets its right answer. */
#define assert_serving(server) \
    assert_ran(sy_test_post_run(server, "lox", "print 10 + 20;", ""), "ok", "30\n")

/* With these flags, that body runs until something other than its instruction limit stops it. */
#define SY_TEST_ENDLESS_FLAGS \
    "--max-instructions 1000000000000000 --max-open-instructions 1000000000000000 "
#define SY_TEST_ENDLESS_BODY                                            \
    "{\"language\": \"lox\", \"source\": \"print 1; while (true) {}\"," \
    " \"limits\": {\"instructions\": 1e15, \"time_ms\": 120000}}"

/* Sends a POST /v1/run on a new connection, and returns that without waiting. */
int sy_test_begin_run(const sy_test_server *server, const char *body);
/* Receives the reply, holds it to openapi.yaml and closes the connection. */
sy_test_reply sy_test_finish_run(int connection);
