/* Sorting and searching arrays whose items each begin with a range of addresses. */
#pragma once

#include "vm/support/base.h"

typedef struct {
    uint64_t start;
    uint64_t end;
} sy_address_range;

SY_INLINE bool sy_range_holds(sy_address_range range, uint64_t address) {
    return address >= range.start && address < range.end;
}

/* For qsort. */
static inline int sy_compare_starts(const void *left_item, const void *right_item) {
    const sy_address_range *left = left_item;
    const sy_address_range *right = right_item;
    return (left->start > right->start) - (left->start < right->start);
}

/* How many of the items, which are in that order, start at or before the address. */
static inline size_t sy_count_starts(const void *items, size_t count, size_t item_size,
                                     uint64_t address) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (((const sy_address_range *)((const char *)items + middle * item_size))->start <=
            address) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

#define SY_COUNT_STARTS(items, count, address) \
    sy_count_starts(items, count, sizeof *(items), address)
