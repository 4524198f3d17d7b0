/* Limits that options may override. */
#ifndef SY_CLIENT_LIMITS_H
#define SY_CLIENT_LIMITS_H

#include "protocol/run/request.h"

/* Limits before any option sets one: none can give SY_UNLIMITED. */
#define SY_LIMITS_NOT_GIVEN \
    ((sy_limits){SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED})

static inline void sy_apply_given_limits(sy_limits *limits, const sy_limits *given) {
#define APPLY_LIMIT(key) limits->key = given->key != SY_UNLIMITED ? given->key : limits->key;
    SY_LIMITS(APPLY_LIMIT)
}

#endif
