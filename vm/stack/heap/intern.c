#include "vm/stack/heap/intern.h"

enum { FIRST_CAPACITY = 64, SPARSE_FACTOR = 16 };

static void insert(sy_intern_table *table, sy_string *string) {
    size_t mask = table->capacity - 1;
    size_t index = string->hash & mask;
    while (table->entries[index] != 0) {
        index = (index + 1) & mask;
    }
    table->entries[index] = (string->hash >> SY_TAG_SHIFT << SY_TAG_SHIFT) | (uintptr_t)string;
    table->count++;
}

static bool grow(sy_intern_table *table) {
    sy_intern_table grown = {.capacity = SY_MAX(table->capacity * 2, (size_t)FIRST_CAPACITY)};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (grown.entries == NULL) {
        return false;
    }
    for (size_t index = 0; index < table->capacity; index++) {
        if (table->entries[index] != 0) {
            insert(&grown, sy_as_pointer(table->entries[index]));
        }
    }
    free(table->entries);
    *table = grown;
    return true;
}

bool sy_intern_add(sy_intern_table *table, sy_string *string) {
    if (SY_UNLIKELY(table->count >= table->capacity / 2) && !grow(table)) {
        return false;
    }
    insert(table, string);
    return true;
}

void sy_intern_clear(sy_intern_table *table) {
    /* A table that is now far too large is freed, so that later collections need not clear it. */
    if (table->capacity > SY_MAX(table->count, (size_t)FIRST_CAPACITY) * SPARSE_FACTOR) {
        free(table->entries);
        *table = (sy_intern_table){0};
    } else if (table->count > 0) {
        memset(table->entries, 0, table->capacity * sizeof *table->entries);
        table->count = 0;
    }
}
