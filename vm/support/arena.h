/* Many small allocations that all die together. */
#ifndef SY_SUPPORT_ARENA_H
#define SY_SUPPORT_ARENA_H

#include "vm/support/base.h"

/* Starts zeroed. */
typedef struct sy_arena {
    struct sy_arena_block *newest;
    size_t used; /* of the newest block */
} sy_arena;

/* Aligned for pointers and doubles, not cleared; NULL when memory ran out. */
void *sy_arena_allocate(sy_arena *arena, size_t size);
void *sy_arena_copy(sy_arena *arena, const void *bytes, size_t size);
void sy_arena_free(sy_arena *arena);

#endif
