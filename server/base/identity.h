/* A caller's role and account, as their token shows them. These are plain values. */
#pragma once

#include <stdint.h>

/* From SY_STUDENT on, each role may do all that the roles before it may. */
typedef enum {
    SY_ANYONE = -1, /* only for a route: one that never looks at a token */
    SY_GUEST,       /* a caller without a token, whom --require-token turns away */
    SY_METRICS,     /* a scraper, which may read /metrics and use no other route */
    SY_STUDENT,
    SY_INSTRUCTOR,
    SY_ADMIN,
} sy_role;

typedef struct {
    sy_role role;
    int64_t account; /* 0 for a guest */
} sy_identity;
