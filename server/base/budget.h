/* Counts all the memory that is held for callers: uploads, queued jobs, running heaps and unsent
 * replies. The service owns the one budget, and only the event loop's thread uses it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t limit;
    size_t used; /* may pass the limit, through sy_budget_force */
    /* The most that the jobs in quick lanes could take. It is checked against the limit separately
     * from `used`, because nearly all of those jobs take very little of it. */
    size_t quick;
} sy_budget;

static inline size_t sy_budget_left(const sy_budget *budget) {
    return budget->used < budget->limit ? budget->limit - budget->used : 0;
}

/* Counts memory even past the limit. It is for memory that is in use already, so that only later
 * requests can be refused. */
static inline void sy_budget_force(sy_budget *budget, size_t bytes) {
    budget->used += bytes;
}

static inline bool sy_budget_take(sy_budget *budget, size_t bytes) {
    if (bytes > sy_budget_left(budget)) {
        return false;
    }
    budget->used += bytes;
    return true;
}

static inline void sy_budget_return(sy_budget *budget, size_t bytes) {
    budget->used -= bytes;
}
