/* The weak tables of short strings, one for each generation. A collection empties a table and
 * puts back the strings that it marks, so dead ones are never visited and leave no tombstones. */
#ifndef SY_STACK_HEAP_INTERN_H
#define SY_STACK_HEAP_INTERN_H

#include "vm/stack/heap/object.h"

/* Starts zeroed. */
typedef struct {
    uint64_t *entries; /* a pointer under the top bits of its string's hash, or 0 */
    size_t capacity;
    size_t count;
} sy_intern_table;

/* `padded` is the text as a short string holds it. */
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

/* False when memory ran out. */
bool sy_intern_add(sy_intern_table *table, sy_string *string);
void sy_intern_clear(sy_intern_table *table);

#endif
