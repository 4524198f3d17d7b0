/* The one account of memory held for callers: uploads, queued jobs, running heaps and unsent
 * replies. Only the loop's thread touches it. */
#ifndef SY_SERVER_BUDGET_H
#define SY_SERVER_BUDGET_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t limit;
    size_t used; /* may pass the limit, through sy_budget_force */
    /* What the jobs in quick lanes could take at worst. It is held to the limit too, but apart,
     * since nearly all of them take nearly none of it. */
    size_t quick;
} sy_budget;

static inline size_t sy_budget_left(const sy_budget *budget) {
    return budget->used < budget->limit ? budget->limit - budget->used : 0;
}

/* For memory that is already held, and can only count against the next request. */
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

#endif
