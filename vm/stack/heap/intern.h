/* The weak tables of interned short strings. The heap owns one for each generation, and only the
 * thread that runs the VM uses them. A collection empties a table and puts back the strings that it
 * marks, so dead strings are never visited and leave no tombstones. */
#pragma once

#include "vm/stack/heap/object.h"

/* A zeroed table is empty. */
typedef struct {
    uint64_t *entries; /* 0, or a pointer with the top bits of its string's hash above it */
    size_t capacity;
    size_t count;
} sy_intern_table;

/* Returns the string with that text, or NULL. `padded` is the text as a short string holds it. */
SY_INLINE sy_string *sy_intern_find(const sy_intern_table *table, uint64_t hash,
                                    const uint64_t padded[2], size_t length) {
    if (table->count == 0) {
        return NULL;
    }
    size_t mask = table->capacity - 1;
    for (size_t index = hash & mask; table->entries[index] != 0; index = (index + 1) & mask) {
        uint64_t entry = table->entries[index];
        if ((entry ^ hash) >> SY_TAG_SHIFT == 0) {
            sy_string *string = sy_as_pointer(entry);
            uint64_t held[2];
            memcpy(held, string->bytes, sizeof held);
            if (held[0] == padded[0] && held[1] == padded[1] && string->object.count == length) {
                return string;
            }
        }
    }
    return NULL;
}

/* Returns false when memory ran out. */
bool sy_intern_add(sy_intern_table *table, sy_string *string);
void sy_intern_clear(sy_intern_table *table);
