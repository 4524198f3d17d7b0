#include "tests/support/ledger.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define SUBMIT "POST /v1/problems/double/submissions"

static const char *source_of(size_t submission) {
    return sy_test_format("%s // %zu", submission % 2 == 0 ? SY_RIGHT : SY_HALF_RIGHT, submission);
}

void sy_ledger_open(sy_ledger *ledger) {
    assert_status(sy_class_set_problem(""), 201);
    sy_class_watch_rewrites();
    for (size_t index = 0; index < SY_LEDGER_STUDENTS; index++) {
        ledger->students[index] = sy_class_enrol(sy_test_format("s%zu", index), "student");
    }
}

void sy_ledger_send(sy_ledger *ledger, size_t count) {
    size_t next = ledger->wave_size == 0 ? 0 : ledger->wave[ledger->wave_size - 1].submission + 1;
    for (; next < SY_LEDGER_CAPACITY && count > 0 && ledger->wave_size < SY_LEDGER_WAVE; next++) {
        if (ledger->ids[next] == 0) {
            ledger->wave[ledger->wave_size].submission = next;
            ledger->wave[ledger->wave_size++].connection =
                sy_ask_begin(ledger->students[next % SY_LEDGER_STUDENTS],
                             sy_test_format(SUBMIT "\nIdempotency-Key: %zu", next),
                             sy_test_program_body("lox", source_of(next), ""));
            count--;
        }
    }
}

/* 0 unless it is acknowledged. */
static long long receive_id(int connection) {
    if (recv(connection, &(char){0}, 1, MSG_PEEK) <= 0) {
        close(connection);
        return 0;
    }
    sy_test_reply reply = sy_ask_finish(connection, SUBMIT);
    if (reply.status == 503) {
        return 0;
    }
    assert_status(reply, 202);
    return strtoll(sy_test_text(reply, "id"), NULL, 10);
}

void sy_ledger_collect(sy_ledger *ledger) {
    for (size_t index = 0; index < ledger->wave_size; index++) {
        long long id = receive_id(ledger->wave[index].connection);
        ledger->ids[ledger->wave[index].submission] = id;
        ledger->acknowledged += id != 0;
        ledger->unacknowledged += id == 0;
    }
    ledger->wave_size = 0;
}

void sy_ledger_audit(const sy_ledger *ledger) {
    sy_class_await_all();
    for (size_t index = 0; index < SY_LEDGER_CAPACITY; index++) {
        if (ledger->ids[index] != 0) {
            assert_reply(sy_get(ledger->students[index % SY_LEDGER_STUDENTS],
                                "/v1/submissions/%lld", ledger->ids[index]),
                         200,
                         sy_test_format("{'source': '%s', 'result': {'score': %d}}",
                                        source_of(index), index % 2 == 0 ? 4 : 2));
        }
    }
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM entries"), ledger->acknowledged);
    assert_int_equal(sy_class_count("SELECT COUNT(*) FROM rewrites"), 0);
}
