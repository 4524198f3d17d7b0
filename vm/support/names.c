#include "vm/support/names.h"

#include "vm/support/hash.h"
#include "vm/support/slices.h"

enum { FIRST_SLOT_COUNT = 32 };

/* The slot that holds the name, or the empty one where it belongs. */
static uint32_t *find_slot(const sy_names *names, sy_text name) {
    uint32_t mask = names->slot_count - 1;
    uint32_t index = (uint32_t)sy_hash_bytes(names->seed, name.bytes, name.length) & mask;
    for (; names->slots[index] != 0; index = (index + 1) & mask) {
        if (sy_texts_equal(names->items[names->slots[index] - 1], name)) {
            break;
        }
    }
    return &names->slots[index];
}

static bool grow(sy_names *names) {
    uint32_t slot_count = names->slot_count == 0 ? FIRST_SLOT_COUNT : names->slot_count * 2;
    sy_text *items = reallocarray(names->items, slot_count / 2, sizeof *items);
    if (items == NULL) {
        return false;
    }
    names->items = items;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (slots == NULL) {
        return false;
    }
    free(names->slots);
    names->slots = slots;
    names->slot_count = slot_count;
    /* The first table is too small for collisions to matter, so small programs skip the clock. */
    names->seed = slot_count == FIRST_SLOT_COUNT ? 0xD1B54A32D192ED03U : sy_hash_seed();
    for (uint32_t number = 0; number < names->count; number++) {
        *find_slot(names, items[number]) = number + 1;
    }
    return true;
}

uint32_t sy_names_find(const sy_names *names, sy_text name) {
    return names->count == 0 ? SY_NO_NAME : *find_slot(names, name) - 1;
}

uint32_t sy_names_add(sy_names *names, sy_text name, sy_arena *arena) {
    if (names->count == names->slot_count / 2 && !grow(names)) {
        return SY_NO_NAME;
    }
    uint32_t *slot = find_slot(names, name);
    if (*slot == 0) {
        if (arena != NULL) {
            name.bytes = sy_arena_copy(arena, name.bytes, name.length);
            if (name.bytes == NULL) {
                return SY_NO_NAME;
            }
        }
        names->items[names->count++] = name;
        *slot = names->count;
    }
    return *slot - 1;
}

void sy_names_free(sy_names *names) {
    free(names->items);
    free(names->slots);
    *names = (sy_names){0};
}
