/* The C library works in one zone at a time, the one that the variable TZ names. So this file sets
 * TZ for a moment, under a lock, and then puts it back. */
#include "protocol/course/zones.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define ZONE_LIST "/usr/share/zoneinfo/tzdata.zi"

enum { NAME_SIZE = 64, DAY_SECONDS = 86400 };

/* Adding a variable may move the environment from under another thread's getenv. glibc replaces
 * one in place, and never frees the old value. This value is what it assumes when there is none. */
bool sy_zones_prepare_for_threads(void) {
    return setenv("TZ", ":/etc/localtime", 0) == 0;
}

/* The C library silently takes an unknown zone for UTC, so the name is looked up first. The list
 * has a line "Z NAME ..." for each zone, and "L NAME ALIAS" for each further name of one. */
static bool find_zone(const char *wanted, char zone[NAME_SIZE]) {
    FILE *list = fopen(ZONE_LIST, "re");
    if (list == NULL) {
        return false;
    }
    bool found = false;
    for (char line[256]; !found && fgets(line, sizeof line, list) != NULL;) {
        char alias[NAME_SIZE];
        found = (sscanf(line, "Z %63s", zone) == 1 && strcasecmp(zone, wanted) == 0) ||
                (sscanf(line, "L %63s %63s", zone, alias) == 2 && strcasecmp(alias, wanted) == 0);
    }
    fclose(list);
    return found;
}

static long offset_at(time_t moment) {
    struct tm parts = {0};
    localtime_r(&moment, &parts);
    return parts.tm_gmtoff;
}

/* Near a change of the clocks, the offset before it may fit, or the one after, or both, or none. */
static sy_zone_answer choose_offset(time_t clock_time, long *offset) {
    long before = offset_at(clock_time - DAY_SECONDS);
    long after = offset_at(clock_time + DAY_SECONDS);
    bool before_fits = offset_at(clock_time - before) == before;
    bool after_fits = offset_at(clock_time - after) == after;
    *offset = before_fits ? before : after;
    if (before_fits && after_fits && before != after) {
        return SY_ZONE_REPEATS_IT;
    }
    return before_fits || after_fits ? SY_ZONE_FOUND : SY_ZONE_SKIPS_IT;
}

static bool switch_to(const char *zone) {
    bool switched = (zone != NULL ? setenv("TZ", zone, 1) : unsetenv("TZ")) == 0;
    tzset();
    return switched;
}

sy_zone_answer sy_zone_offset(const char *name, time_t clock_time, long *offset) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    char zone[NAME_SIZE];
    if (!find_zone(name, zone)) {
        return SY_ZONE_UNKNOWN;
    }
    pthread_mutex_lock(&lock);
    const char *own_zone = getenv("TZ");
    sy_zone_answer answer = switch_to(zone) ? choose_offset(clock_time, offset) : SY_ZONE_UNKNOWN;
    switch_to(own_zone);
    pthread_mutex_unlock(&lock);
    return answer;
}
