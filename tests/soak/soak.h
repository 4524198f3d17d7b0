/* The soak's actors. Each is a process that repeats one step until the time is up, and aborts if
 * the server lets it down. */
#pragma once

#include "tests/support/course.h"

#define SY_SOAK_IDLE_CONNECTIONS 10000
/* The server's limit on open files, which leaves it room for about a hundred more than those. */
#define SY_SOAK_DESCRIPTORS (SY_SOAK_IDLE_CONNECTIONS + 250)
#define SY_SOAK_MOST_VICTIMS 100000
#define SY_SOAK_CLIENT_TIMEOUT_MS 5000

#define SY_SOAK_COUNTS(X)                                       \
    X(right, "right answers")                                   \
    X(stored, "of them acknowledged first, and then read back") \
    X(largest, "of them to a body of 32 MiB")                   \
    X(refused, "refused with 429 or 503")                       \
    X(lost, "internal_error")                                   \
    X(harmed, "workers killed or stopped")                      \
    X(too_slow, "slow senders told 408")                        \
    X(unread, "replies left unread")                            \
    X(idle, "idle connections")                                 \
    X(no_room, "connections told 503 for want of descriptors")

/* In memory that all the processes share. */
typedef struct {
#define SY_SOAK_MEMBER(name, meaning) _Atomic unsigned long(name);
    SY_SOAK_COUNTS(SY_SOAK_MEMBER)
    /* The first `harmed` are in use. Each may cost one job, and is then negated. */
    _Atomic pid_t victims[SY_SOAK_MOST_VICTIMS];
    long long worker_peak_kibibytes; /* the highest of any worker that has been measured */
} sy_soak_counts;

typedef void sy_soak_step(sy_soak_counts *counts, unsigned round);

/* callers.c: those who must get right answers. */
sy_soak_step sy_soak_run, sy_soak_judge, sy_soak_store, sy_soak_send_largest_body;

/* nuisances.c */
sy_soak_step sy_soak_harm_worker, sy_soak_send_slowly, sy_soak_never_read, sy_soak_crowd;
/* Notes the kernel's high-water mark of its memory. */
void sy_soak_measure_worker(sy_soak_counts *counts, pid_t worker);
