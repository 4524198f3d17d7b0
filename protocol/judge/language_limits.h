/* A test's limits, which may differ by the submission's language, and their JSON form. These
 * functions keep no state, so any thread may call them. */
#pragma once

#include "protocol/run/limits.h"

/* Each limit that is given here replaces the general one, for that language. */
typedef struct {
    sy_limits of[SY_LANGUAGE_COUNT];
} sy_language_limits;

/* Makes every limit not given. */
void sy_language_limits_clear(sy_language_limits *limits);
/* Takes away each language's own value of the limits that are given, so that those bind it. */
void sy_language_limits_yield_to(sy_language_limits *limits, const sy_limits *given);

/* Reads the field `language_limits`, and leaves as they are those that it does not give. The limits
 * of the `wanted` languages must be within their ceilings, and those of the rest are dropped. */
bool sy_language_limits_read(const sy_fields *fields, const sy_ceilings *ceilings,
                             sy_language_set wanted, sy_language_limits *limits);
/* Writes that field as a member of an open object, unless it would be empty. */
void sy_language_limits_write_json(sy_buffer *out, const sy_language_limits *limits);
