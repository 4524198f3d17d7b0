/* Reads and writes times, such as deadlines. A moment is a count of milliseconds since 1970, in
 * which 0 stands for none. Any thread may call these. */
#pragma once

#include "protocol/json/reader.h"

#define SY_DAY_MS ((int64_t)86400000)

typedef struct {
    char text[32];
} sy_time_text;

int64_t sy_now(void);

/* The moment in UTC, as RFC 3339 writes it. */
sy_time_text sy_time_format(int64_t moment);
/* Writes nothing for 0. */
void sy_json_time(sy_buffer *out, const char *name, int64_t moment);
/* The field needs a time of day and a zone. Leaves *moment as it is when the field is absent. */
bool sy_fields_time(const sy_fields *fields, const char *name, int64_t *moment);

/* Reads a long poll's seconds. More than 60 count as 60. */
bool sy_wait_read(const char *text, uint64_t *milliseconds);
