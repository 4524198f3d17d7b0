/* Many submissions to a course whose servers come and go, and a record of which were acknowledged.
 * Each has its own source and idempotency key, and is sent again until it gets a 202. */
#pragma once

#include "tests/support/course.h"

enum { SY_LEDGER_STUDENTS = 25, SY_LEDGER_CAPACITY = 2000, SY_LEDGER_WAVE = 50 };

/* Starts zeroed. */
typedef struct {
    sy_test_word students[SY_LEDGER_STUDENTS];
    long long ids[SY_LEDGER_CAPACITY]; /* 0 until it is acknowledged */
    size_t acknowledged;
    size_t unacknowledged; /* tries that got a 503 or no reply */
    struct {
        int connection;
        size_t submission;
    } wave[SY_LEDGER_WAVE];
    size_t wave_size;
} sy_ledger;

/* Sets the problem, enrols the students and starts watching for rewritten results. */
void sy_ledger_open(sy_ledger *ledger);
/* Adds up to that many to the wave, on the current server, without waiting for replies. */
void sy_ledger_send(sy_ledger *ledger, size_t count);
/* Reads the wave's replies, or finds that they will never come. */
void sy_ledger_collect(sy_ledger *ledger);
/* Waits for the queue to empty. Then every acknowledged submission must be there with its own
 * source and score, and no result may have been written twice. */
void sy_ledger_audit(const sy_ledger *ledger);
