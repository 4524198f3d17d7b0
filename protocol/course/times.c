#include "protocol/course/times.h"

#include "protocol/course/zones.h"
#include "protocol/json/writer.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

#define EXAMPLES "as in 2030-05-01 17:00 Europe/London or 2030-05-01T17:00:00+02:00"

enum { FIRST_YEAR = 1971, LAST_YEAR = 9000, FURTHEST_ZONE_SECONDS = 14 * 3600 };

int64_t sy_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

sy_time_text sy_time_format(int64_t moment) {
    sy_time_text time;
    struct tm parts;
    gmtime_r(&(time_t){moment / 1000}, &parts);
    size_t length = strftime(time.text, sizeof time.text, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(time.text + length, sizeof time.text - length, ".%03dZ", (int)(moment % 1000));
    return time;
}

void sy_json_time(sy_buffer *out, const char *name, int64_t moment) {
    if (moment != 0) {
        sy_json_string(out, name, sy_time_format(moment).text);
    }
}

/* Reads a time of day. Returns the text that is left, or NULL. */
static const char *read_clock(const char *text, struct tm *parts, int *milliseconds) {
    text = strptime(text + (*text == 'T' || *text == 't'), " %H:%M", parts);
    if (text == NULL || *text != ':') {
        return text;
    }
    text = strptime(text, ":%S", parts);
    if (text != NULL && *text == '.') {
        text++;
        for (int worth = 100; isdigit((unsigned char)*text); worth /= 10) {
            *milliseconds += (*text++ - '0') * worth;
        }
    }
    return parts->tm_sec < 60 ? text : NULL; /* strptime takes 60 and 61 too. */
}

/* Abbreviations such as EST and IST stand for several zones, so only UTC's own are taken. */
static bool read_offset(const char *text, long *offset) {
    if (strcasecmp(text, "Z") == 0 || strcasecmp(text, "UTC") == 0 ||
        strcasecmp(text, "GMT") == 0) {
        return true;
    }
    struct tm parts = {0};
    const char *rest = strptime(text, "%z", &parts); /* This takes up to 99 hours. */
    *offset = parts.tm_gmtoff;
    return rest != NULL && *rest == '\0' && labs(*offset) <= FURTHEST_ZONE_SECONDS;
}

/* Finds how many seconds the zone is ahead of UTC when its clocks show the given time. */
static bool read_zone(const sy_fields *fields, const char *name, const char *zone,
                      time_t clock_time, long *offset) {
    if (strchr(zone, '/') == NULL) {
        return read_offset(zone, offset) ||
               sy_fields_refuse(
                   fields, name,
                   "needs an unambiguous time zone: a name, an offset or Z, " EXAMPLES);
    }
    static const char *const complaints[] = {
        [SY_ZONE_UNKNOWN] = "is not in this system's time zone database (the package tzdata)",
        [SY_ZONE_SKIPS_IT] = "skips that time when its clocks go forward",
        [SY_ZONE_REPEATS_IT] =
            "has that time twice when its clocks go back; give an offset instead",
    };
    sy_zone_answer answer = sy_zone_offset(zone, clock_time, offset);
    return answer == SY_ZONE_FOUND ||
           sy_fields_refuse(fields, name, "names the zone %.60s, which %s", zone,
                            complaints[answer]);
}

bool sy_fields_time(const sy_fields *fields, const char *name, int64_t *moment) {
    sy_bytes text = {0};
    if (!sy_fields_text(fields, name, &text) || text.bytes == NULL) {
        return sy_fields_get(fields, name) == NULL;
    }
    struct tm parts = {0};
    int milliseconds = 0;
    const char *rest = strptime(text.bytes, "%Y-%m-%d", &parts);
    if (rest == NULL || strlen(text.bytes) != text.length || parts.tm_year + 1900 < FIRST_YEAR ||
        parts.tm_year + 1900 > LAST_YEAR) {
        return sy_fields_refuse(fields, name,
                                "must be a year, month, day, time and time zone, " EXAMPLES);
    }
    rest = read_clock(rest, &parts, &milliseconds);
    if (rest == NULL) {
        return sy_fields_refuse(fields, name, "needs a time of day and a time zone, " EXAMPLES);
    }
    int day = parts.tm_mday;
    time_t clock_time = timegm(&parts);
    if (parts.tm_mday != day) {
        return sy_fields_refuse(fields, name, "names a day that does not exist");
    }
    long offset = 0;
    if (!read_zone(fields, name, rest + strspn(rest, " "), clock_time, &offset)) {
        return false;
    }
    *moment = ((int64_t)clock_time - offset) * 1000 + milliseconds;
    return true;
}

bool sy_wait_read(const char *text, uint64_t *milliseconds) {
    enum { LONGEST_WAIT_MS = 60000 };
    char *rest = NULL;
    double seconds = strtod(text, &rest);
    if (*rest != '\0' || !(seconds >= 0)) {
        return false;
    }
    *milliseconds = (uint64_t)MIN(seconds * 1000, LONGEST_WAIT_MS);
    return true;
}
