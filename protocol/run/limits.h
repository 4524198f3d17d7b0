/* A run's five limits: their JSON form, and the defaults and ceilings that each language gets.
 * These functions keep no state, so any thread may call them. */
#pragma once

#include "protocol/run/languages.h"

/* Each member of sy_limits, whose name is also its key in JSON. */
#define SY_LIMITS(X) X(instructions) X(heap_bytes) X(call_depth) X(output_bytes) X(time_ms)

/* No request or option can ask for SY_UNLIMITED, so it also marks a limit that was not given. */
#define SY_LIMITS_NOT_GIVEN \
    ((sy_limits){SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED})

/* As ceilings, these let any figure be read. */
#define SY_ANY_LIMITS ((sy_limits){INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX})

/* The most that a caller may ask for. A ceiling that the operator has chosen binds every language.
 * Where one is 0, each language has its own from the table, so this may start zeroed. */
typedef struct {
    sy_limits chosen;
    bool is_open;          /* the caller has no token, so the open ceilings apply as well */
    sy_limits chosen_open; /* the operator's choice of those */
} sy_ceilings;

static inline bool sy_same_limits(const sy_limits *left, const sy_limits *right) {
    return memcmp(left, right, sizeof *left) == 0;
}

sy_limits sy_ceilings_for(const sy_ceilings *ceilings, sy_language language);
/* For each limit, the ceiling that all of these languages are within. */
sy_limits sy_lowest_ceilings(const sy_ceilings *ceilings, sy_language_set languages);
/* For each limit, the highest ceiling of any language. */
sy_limits sy_highest_ceilings(const sy_ceilings *ceilings);

/* The language's defaults, each lowered to its ceiling. */
sy_limits sy_default_limits(const sy_ceilings *ceilings, sy_language language);
/* For each limit, the lowest default of any language, whatever the ceilings are. */
sy_limits sy_lowest_default_limits(void);
/* The defaults that all of these languages share. The limits on which they differ are not given. */
sy_limits sy_shared_default_limits(const sy_ceilings *ceilings, sy_language_set languages);
/* Gives each limit that is not given the language's default, and lowers each to its ceiling. */
void sy_limits_complete(sy_limits *limits, const sy_ceilings *ceilings, sy_language language);
/* Overrides the limits with those that are given. */
void sy_apply_given_limits(sy_limits *limits, const sy_limits *given);

/* Reads the field `limits`, and refuses any that is over its ceiling. The rest stay as they are. */
bool sy_limits_read(const sy_fields *fields, const sy_limits *ceilings, sy_limits *limits);
/* Does the same for a field of another name. */
bool sy_limits_read_field(const sy_fields *fields, const char *name, const sy_limits *ceilings,
                          sy_limits *limits);
/* Writes those that are given, as a member of an open object. */
void sy_limits_write_json(sy_buffer *out, const char *name, const sy_limits *limits);
