/* Which addresses a program has mapped, and what it may do there. This is only the list: memory.h
 * has the memory itself. One run owns it. */
#pragma once

#include "vm/support/base.h"

enum { SY_MAXIMUM_MAPPINGS = 4096 };

typedef struct {
    uint64_t start;
    uint64_t end;
    unsigned access;
    bool is_image; /* it starts out with the executable's bytes */
} sy_mapping;

/* Starts zeroed. The items are in order, and neighbours that are alike are merged. */
typedef struct {
    sy_mapping *items;
    size_t count;
    size_t capacity;
} sy_mappings;

/* The index of the first mapping that ends after the address, which may be the count. */
size_t sy_mappings_search(const sy_mappings *mappings, uint64_t address);
/* The mapping that holds the address, or NULL. */
const sy_mapping *sy_mappings_find(const sy_mappings *mappings, uint64_t address);
bool sy_mappings_overlap(const sy_mappings *mappings, uint64_t start, uint64_t end);
/* The lowest address from `low` at which `size` bytes are free before `high`, or 0. */
uint64_t sy_mappings_find_gap(const sy_mappings *mappings, uint64_t low, uint64_t high,
                              uint64_t size, uint64_t alignment);

/* Each of these replaces whatever was in its range, and returns false if memory ran out. */
bool sy_mappings_set(sy_mappings *mappings, sy_mapping mapping);
bool sy_mappings_remove(sy_mappings *mappings, uint64_t start, uint64_t end);
