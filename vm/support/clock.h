/* Reads the wall clock, and the processor time of the calling thread. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t sy_clock_nanoseconds(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static inline uint64_t sy_wall_nanoseconds(void) {
    return sy_clock_nanoseconds(CLOCK_MONOTONIC);
}

/* Unlike the wall clock, this takes a system call, so short runs avoid it. */
static inline uint64_t sy_cpu_nanoseconds(void) {
    return sy_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}
