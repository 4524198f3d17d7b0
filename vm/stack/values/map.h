/* Maps, which keep their keys in insertion order. The heap owns them, and only the VM's thread
 * calls this.
 *
 * A map's items are key, value, key, value, and a removed entry's key is SY_UNDEFINED. After the
 * items, the value array holds a hash index with one 32-bit slot for each item, so the index is at
 * most half full. A slot is empty, removed, or in use. One in use holds the number of its value's
 * item, which is odd, and the high bits of the hash above that.
 *
 * A whole number is its own hash, so a map that stands in for an array is as compact as one and has
 * no collisions. After a collision the stride depends on the VM's seed, so no choice of keys makes
 * probing slow. */
#pragma once

#include "vm/stack/values/runtime.h"
#include "vm/support/hash.h"

enum { SY_SLOT_EMPTY = 0, SY_SLOT_REMOVED = 2 };

SY_INLINE bool sy_is_map(sy_value value) {
    return sy_has_tag(value, SY_TAG_MAP);
}

/* What it costs to use a list as a key, or to get it back from keys(), apart from its strings. */
SY_INLINE uint64_t sy_list_key_cost(const sy_list *list) {
    return SY_COST_LIST_KEY + (uint64_t)list->object.count * SY_COST_LIST_KEY_ITEM;
}

SY_INLINE uint32_t *sy_map_index(const sy_map *map) {
    return (uint32_t *)(map->items + map->capacity);
}

/* Returns the slot to try after `position`, in a sequence that reaches every slot. Equal keys have
 * the same 64-bit hash, and so the same sequence. The step is not constant, because a program could
 * otherwise use timing to find keys whose stride is 1. */
SY_INLINE uint32_t sy_map_next_position(const sy_heap *heap, uint64_t hash, uint32_t position) {
    return position * 5 + ((uint32_t)sy_hash_words(heap->hash_seed, hash, 0) | 1);
}

/* Returns whether the slot may belong to a key with that hash. */
SY_INLINE bool sy_slot_matches(uint32_t slot, uint64_t hash, uint32_t mask) {
    return ((slot ^ (uint32_t)hash) & ~mask) == 0 && slot != SY_SLOT_REMOVED;
}

/* An inline search for the fast paths. It sets *item to the number of the key's value, or to 0 if
 * there is none. It returns false if it meets a key that only the full comparison can tell
 * apart. */
SY_INLINE bool sy_map_try_find(const sy_heap *heap, const sy_map *map, sy_value key, uint64_t hash,
                               uint32_t *item) {
    *item = 0;
    if (SY_UNLIKELY(map->capacity == 0)) {
        return true;
    }
    uint32_t mask = map->capacity - 1;
    for (uint32_t position = (uint32_t)hash;;
         position = sy_map_next_position(heap, hash, position)) {
        uint32_t slot = sy_map_index(map)[position & mask];
        if (slot == SY_SLOT_EMPTY) {
            return true;
        }
        if (SY_LIKELY(sy_slot_matches(slot, hash, mask))) {
            *item = slot & mask;
            return map->items[*item - 1] == key;
        }
    }
}

sy_status sy_map_make(sy_runtime *runtime, sy_value *result);

/* Refuses a value that cannot be a key, and charges for a long string. A program's keys go through
 * this before the functions below, which do neither. */
sy_status sy_map_admit_key(sy_runtime *runtime, sy_value key);

/* Returns whether the key is of a common kind that sy_map_admit_key neither refuses nor charges
 * for. */
SY_INLINE bool sy_is_free_key(sy_value key) {
    if (sy_has_tag(key, SY_TAG_STRING)) {
        return sy_as_object(key)->count < SY_BYTES_PER_CHARGE;
    }
    return sy_is_object(key) ? sy_has_tag(key, SY_TAG_INSTANCE) : key != SY_NAN;
}

/* Returns where the key's value is, or NULL. */
sy_value *sy_map_find(const sy_heap *heap, const sy_map *map, sy_value key);

sy_status sy_map_set(sy_runtime *runtime, sy_map *map, sy_value key, sy_value value);

/* Returns the value that was removed, or SY_UNDEFINED. Afterwards at most half of the entries
 * are removed ones. */
sy_value sy_map_remove(sy_heap *heap, sy_map *map, sy_value key);

/* Makes a shallow copy, and charges for its size. */
sy_status sy_map_copy(sy_runtime *runtime, const sy_map *map, sy_value *result);
