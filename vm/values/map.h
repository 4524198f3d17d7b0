/* Maps, in insertion order. The items are key, value, key, value; a removed entry's key is
 * SY_UNDEFINED. Behind them in the buffer lies a hash index with one 32-bit slot for each item, so
 * it is at most half full. A slot holds its value's item number, and some bits of the hash above
 * that, or 0. */
#ifndef SY_VALUES_MAP_H
#define SY_VALUES_MAP_H

#include "vm/values/runtime.h"

SY_INLINE bool sy_is_map(sy_value value) {
    return sy_has_tag(value, SY_TAG_MAP);
}

sy_status sy_map_make(sy_runtime *runtime, sy_value *result);

/* Refuses a value that cannot be a key, and charges for a long one. A program's keys go through
 * this before the functions below, which do neither. */
sy_status sy_map_admit_key(sy_runtime *runtime, sy_value key);

/* The common keys, which need neither. */
SY_INLINE bool sy_is_free_key(sy_value key) {
    if (sy_has_tag(key, SY_TAG_STRING)) {
        return sy_as_object(key)->count < SY_BYTES_PER_CHARGE;
    }
    return sy_is_object(key) ? sy_has_tag(key, SY_TAG_INSTANCE) : key != SY_NAN;
}

/* Where the key's value is, or NULL. */
sy_value *sy_map_find(const sy_heap *heap, const sy_map *map, sy_value key);

sy_status sy_map_set(sy_runtime *runtime, sy_map *map, sy_value key, sy_value value);

/* Returns the value that was removed, or SY_UNDEFINED. Afterwards at most half of the entries
 * are removed ones. */
sy_value sy_map_remove(sy_heap *heap, sy_map *map, sy_value key);

/* A shallow copy, charged by size. */
sy_status sy_map_copy(sy_runtime *runtime, const sy_map *map, sy_value *result);

#endif
