/* The server's clock, and how long a request may wait. Any thread may call these. */
#ifndef SY_SERVER_CLOCK_H
#define SY_SERVER_CLOCK_H

#include "protocol/course/times.h"

/* The time of day, in milliseconds since 1970. */
int64_t sy_now(void);

/* Reads a long poll's seconds. More than 60 count as 60, and an empty text counts as none. */
bool sy_wait_read(const char *text, uint64_t *milliseconds);

#endif
