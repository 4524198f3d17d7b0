/* Moments, as milliseconds since 1970. 0 stands for none. */
#ifndef SY_SERVER_TIMES_H
#define SY_SERVER_TIMES_H

#include "protocol/json/reader.h"

#define SY_DAY_MS ((int64_t)86400000)

int64_t sy_now(void);

typedef struct {
    char text[32];
} sy_time_text;

/* RFC 3339, in UTC. */
sy_time_text sy_time_format(int64_t moment);
/* Writes nothing for 0. */
void sy_json_time(sy_buffer *out, const char *name, int64_t moment);
/* Needs a time of day and a zone. Leaves *moment as it is when the field is absent. */
bool sy_fields_time(const sy_fields *fields, const char *name, int64_t *moment);

/* A long poll's seconds, of which more than 60 count as 60, and an empty text as none. */
bool sy_wait_read(const char *text, uint64_t *milliseconds);

#endif
