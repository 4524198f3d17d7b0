/* Named time zones, such as Europe/London, from the system's time zone database. Any thread may ask
 * for an offset, once sy_zones_prepare_for_threads has been called. */
#pragma once

#include <stdbool.h>
#include <time.h>

typedef enum {
    SY_ZONE_FOUND,
    SY_ZONE_UNKNOWN,
    SY_ZONE_SKIPS_IT,
    SY_ZONE_REPEATS_IT,
} sy_zone_answer;

/* A program with threads calls this before it starts them. False when memory ran out. */
bool sy_zones_prepare_for_threads(void);

/* Finds how many seconds the zone is ahead of UTC when its clocks show the given time, which is
 * counted as timegm counts it. The name may be in any letter case. */
sy_zone_answer sy_zone_offset(const char *name, time_t clock_time, long *offset);
