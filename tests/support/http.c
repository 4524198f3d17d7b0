#include "tests/support/http.h"

#include "protocol/json/writer.h"
#include "tests/support/openapi.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

/* ---- Sockets ---- */

static int connect_to(const struct sockaddr *address, socklen_t length, unsigned caller) {
    int connection = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (caller != 1) {
        struct sockaddr_in own = {.sin_family = AF_INET,
                                  .sin_addr = {htonl(INADDR_LOOPBACK - 1 + caller)}};
        assert_return_code(bind(connection, (struct sockaddr *)&own, sizeof own), errno);
    }
    struct timeval patience = {.tv_sec = SY_TEST_PATIENCE_MS / 1000};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    assert_return_code(connect(connection, address, length), errno);
    return connection;
}

int sy_test_connect_as(const sy_test_server *server, unsigned caller) {
    struct sockaddr_un local = {.sun_family = AF_UNIX};
    if (sscanf(server->address, "unix:%107[^\n]", local.sun_path) == 1) {
        return connect_to((struct sockaddr *)&local, sizeof local, caller);
    }
    char host[64];
    char port[8];
    assert_true(sscanf(server->address, "http://[%63[^]]]:%7s", host, port) == 2 ||
                sscanf(server->address, "http://%63[^:]:%7s", host, port) == 2);
    struct addrinfo *found = NULL;
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST};
    assert_int_equal(getaddrinfo(host, port, &hints, &found), 0);
    int connection = connect_to(found->ai_addr, found->ai_addrlen, caller);
    freeaddrinfo(found);
    return connection;
}

int sy_test_connect(const sy_test_server *server) {
    return sy_test_connect_as(server, 1);
}

bool sy_test_try_send(int connection, sy_bytes bytes) {
    while (bytes.length > 0) {
        ssize_t sent = send(connection, bytes.bytes, bytes.length, MSG_NOSIGNAL);
        if (sent < 0) {
            assert_true(errno == EPIPE || errno == ECONNRESET);
            return false;
        }
        bytes = sy_bytes_after(bytes, (size_t)sent);
    }
    return true;
}

void sy_test_send(int connection, const char *text) {
    assert_true(sy_test_try_send(connection, sy_bytes_of(text)));
}

void sy_test_send_with_headers(int connection, const char *method, const char *target,
                               const char *headers, const char *body) {
    sy_buffer request = {0};
    sy_buffer_format(&request, "%s %s HTTP/1.1\r\nHost: test\r\n%s", method, target, headers);
    if (body != NULL) {
        sy_buffer_format(&request, "Content-Length: %zu\r\n", strlen(body));
    }
    sy_buffer_format(&request, "\r\n%s", body == NULL ? "" : body);
    sy_test_send(connection, sy_buffer_string(&request));
    sy_buffer_free(&request);
}

void sy_test_send_request(int connection, const char *method, const char *target,
                          const char *body) {
    sy_test_send_with_headers(connection, method, target, "", body);
}

bool sy_test_has_input(int connection) {
    return poll(&(struct pollfd){.fd = connection, .events = POLLIN}, 1, 0) > 0;
}

void sy_test_expect_end(int connection) {
    char byte = 0;
    assert_int_equal(recv(connection, &byte, 1, 0), 0);
    close(connection);
}

void sy_test_reset(int connection) {
    setsockopt(connection, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(connection);
}

/* ---- Replies ---- */

/* False if the connection ended first. */
static bool try_read(int connection, sy_buffer *out, size_t count) {
    while (count > 0) {
        ssize_t length = recv(connection, sy_buffer_reserve(out, count), count, 0);
        assert_return_code(length, errno);
        if (length == 0) {
            return false;
        }
        out->length += (size_t)length;
        count -= (size_t)length;
    }
    return true;
}

/* A byte at a time, so that nothing of the next reply is taken. */
static const char *read_through(int connection, sy_buffer *out, const char *ending) {
    size_t length = strlen(ending);
    do {
        assert_true(try_read(connection, out, 1));
    } while (out->length < length ||
             memcmp(out->bytes + out->length - length, ending, length) != 0);
    return sy_buffer_string(out);
}

static void read_chunks(int connection, sy_buffer *body) {
    sy_buffer line = {0};
    size_t size = 0;
    do {
        line.length = 0;
        size = strtoul(read_through(connection, &line, "\r\n"), NULL, 16);
        assert_true(try_read(connection, body, size));
        line.length = 0;
        assert_string_equal(read_through(connection, &line, "\r\n"), "\r\n");
    } while (size > 0);
    sy_buffer_free(&line);
}

static void read_body(int connection, sy_test_reply reply, sy_buffer *body) {
    if (strcmp(sy_test_header(reply, "Transfer-Encoding"), "chunked") == 0) {
        read_chunks(connection, body);
    } else if (sy_test_header(reply, "Content-Length")[0] != '\0') {
        size_t length = strtoul(sy_test_header(reply, "Content-Length"), NULL, 10);
        assert_true(try_read(connection, body, length));
    } else {
        while (try_read(connection, body, 4096)) {
        }
    }
}

static sy_test_reply receive(int connection, bool has_body) {
    static struct {
        sy_buffer head;
        sy_buffer body;
        json_t *json;
    } kept[8];
    static size_t count;
    __typeof__(*kept) *slot = &kept[count++ % 8];
    sy_buffer_clear(&slot->head);
    sy_buffer_clear(&slot->body);
    json_decref(slot->json);
    slot->json = NULL;

    sy_test_reply reply = {.head = read_through(connection, &slot->head, "\r\n\r\n")};
    assert_memory_equal(reply.head, "HTTP/1.1 ", 9);
    reply.status = (int)strtol(reply.head + 9, NULL, 10);
    has_body &= reply.status >= 200 && reply.status != 204 && reply.status != 304;
    if (has_body) {
        read_body(connection, reply, &slot->body);
    }
    reply.body = sy_buffer_string(&slot->body);
    reply.body_length = slot->body.length;
    if (has_body && strstr(sy_test_header(reply, "Content-Type"), "json") != NULL) {
        int flags = JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES;
        reply.json = slot->json = json_loadb(reply.body, reply.body_length, flags, NULL);
        assert_non_null(reply.json);
    }
    return reply;
}

sy_test_reply sy_test_receive(int connection) {
    return receive(connection, true);
}

sy_test_reply sy_test_receive_head(int connection) {
    return receive(connection, false);
}

const char *sy_test_header(sy_test_reply reply, const char *name) {
    static char value[512];
    snprintf(value, sizeof value, "\r\n%s: ", name);
    const char *found = strcasestr(reply.head, value);
    found = found == NULL ? "" : found + strlen(value);
    snprintf(value, sizeof value, "%.*s", (int)strcspn(found, "\r"), found);
    return value;
}

json_t *sy_test_json(sy_test_reply reply, const char *path) {
    return sy_test_json_at(reply.json, path, '.');
}

const char *sy_test_text(sy_test_reply reply, const char *path) {
    if (!json_is_string(sy_test_json(reply, path))) {
        fail_msg("no string at %s in %.2000s", path, reply.body);
    }
    return json_string_value(sy_test_json(reply, path));
}

long long sy_test_number(sy_test_reply reply, const char *path) {
    if (!json_is_integer(sy_test_json(reply, path))) {
        fail_msg("no integer at %s in %.2000s", path, reply.body);
    }
    return json_integer_value(sy_test_json(reply, path));
}

/* ---- Whole requests ---- */

sy_test_reply sy_test_finish(int connection, const char *method, const char *target) {
    sy_test_reply reply = sy_test_receive(connection);
    close(connection);
    const char *fault = sy_openapi_reply_fault(method, target, reply);
    if (fault != NULL) {
        fail_msg("%s %s does not fit openapi.yaml: %s", method, target, fault);
    }
    return reply;
}

sy_test_reply sy_test_request(const sy_test_server *server, const char *method, const char *target,
                              const char *body) {
    int connection = sy_test_connect(server);
    sy_test_send_request(connection, method, target, body);
    return sy_test_finish(connection, method, target);
}

int sy_test_begin_run(const sy_test_server *server, const char *body) {
    int connection = sy_test_connect(server);
    sy_test_send_request(connection, "POST", "/v1/run", body);
    return connection;
}

sy_test_reply sy_test_finish_run(int connection) {
    return sy_test_finish(connection, "POST", "/v1/run");
}

const char *sy_test_program_body(const char *language, const char *source, const char *members) {
    static sy_buffer body;
    sy_buffer_clear(&body);
    sy_json_open(&body, NULL, '{');
    sy_json_string(&body, "language", language);
    sy_json_string(&body, "source", source);
    sy_buffer_format(&body, "%s%s}", members[0] == '\0' ? "" : ",", members);
    return sy_buffer_string(&body);
}

sy_test_reply sy_test_post_run(const sy_test_server *server, const char *language,
                               const char *source, const char *members) {
    const char *body = sy_test_program_body(language, source, members);
    sy_test_reply reply = sy_test_request(server, "POST", "/v1/run", body);
    if (reply.status != 200) {
        fail_msg("the run was refused: %s", reply.body);
    }
    return reply;
}
