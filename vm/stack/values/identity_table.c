#include "vm/stack/values/identity_table.h"

#include "vm/support/hash.h"

enum { FIRST_CAPACITY = 16 };

typedef struct sy_identity_entry {
    sy_value object; /* 0 in an empty slot */
    uint64_t note;
} identity_entry;

/* A program cannot choose addresses, so this hash needs no secret seed. */
static identity_entry *find_slot(const sy_identity_table *table, sy_value object) {
    size_t mask = table->capacity - 1;
    size_t index = sy_hash_words(0xD1B54A32D192ED03U, object, 0) & mask;
    while (table->entries[index].object != object && table->entries[index].object != 0) {
        index = (index + 1) & mask;
    }
    return &table->entries[index];
}

static sy_status grow(sy_heap *heap, sy_identity_table *table) {
    sy_identity_table grown = {.capacity = SY_MAX(table->capacity * 2, (size_t)FIRST_CAPACITY),
                               .count = table->count};
    grown.entries = sy_heap_grow_block(heap, NULL, 0, grown.capacity * sizeof(identity_entry));
    if (grown.entries == NULL) {
        return SY_HEAP_LIMIT;
    }
    memset(grown.entries, 0, grown.capacity * sizeof(identity_entry));
    for (size_t index = 0; index < table->capacity; index++) {
        if (table->entries[index].object != 0) {
            *find_slot(&grown, table->entries[index].object) = table->entries[index];
        }
    }
    sy_identity_free(heap, table);
    *table = grown;
    return SY_OK;
}

uint64_t *sy_identity_find(const sy_identity_table *table, sy_value object) {
    identity_entry *slot = table->count == 0 ? NULL : find_slot(table, object);
    return slot == NULL || slot->object == 0 ? NULL : &slot->note;
}

sy_status sy_identity_set(sy_heap *heap, sy_identity_table *table, sy_value object, uint64_t note) {
    if (table->count >= table->capacity / 4 * 3) {
        SY_TRY(grow(heap, table));
    }
    identity_entry *slot = find_slot(table, object);
    table->count += slot->object == 0;
    *slot = (identity_entry){object, note};
    return SY_OK;
}

void sy_identity_free(sy_heap *heap, sy_identity_table *table) {
    if (table->entries != NULL) {
        sy_heap_free_block(heap, table->entries, table->capacity * sizeof(identity_entry));
    }
}
