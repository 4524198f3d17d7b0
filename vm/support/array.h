/* Grows arrays that were allocated with malloc. The caller owns the array and frees it. */
#pragma once

#include "vm/support/base.h"

/* `items` is the address of the array's pointer. On failure the array is as it was. */
bool sy_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Makes room for `needed` items in all; false when memory ran out. */
#define SY_ARRAY_RESERVE(items, capacity, needed) \
    ((needed) <= (capacity) ||                    \
     sy_array_grow(&(items), &(capacity), (needed), sizeof(__typeof__(*(items)))))

/* Adds an item after the first `count`, and counts it; false when memory ran out. */
#define SY_ARRAY_APPEND(items, count, capacity, item) \
    (SY_ARRAY_RESERVE(items, capacity, (count) + 1) && ((items)[(count)++] = (item), true))
