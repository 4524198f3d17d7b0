#include "server/course/clock.h"

#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

enum { LONGEST_WAIT_MS = 60000 };

int64_t sy_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool sy_wait_read(const char *text, uint64_t *milliseconds) {
    char *rest = NULL;
    double seconds = strtod(text, &rest);
    if (*rest != '\0' || !(seconds >= 0)) {
        return false;
    }
    *milliseconds = (uint64_t)MIN(seconds * 1000, LONGEST_WAIT_MS);
    return true;
}
