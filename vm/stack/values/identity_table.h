/* A hash table from an object's address to one word, for operations that walk shared or cyclic
 * data. Its memory counts against the heap limit, so adding to it may collect. It does not keep its
 * objects alive. */
#pragma once

#include "vm/stack/heap/heap.h"

/* Starts zeroed. */
typedef struct {
    struct sy_identity_entry *entries;
    size_t capacity;
    size_t count;
} sy_identity_table;

/* Returns a pointer to the object's word, which is valid until the next sy_identity_set, or
 * NULL. */
uint64_t *sy_identity_find(const sy_identity_table *table, sy_value object);
sy_status sy_identity_set(sy_heap *heap, sy_identity_table *table, sy_value object, uint64_t note);
void sy_identity_free(sy_heap *heap, sy_identity_table *table);
