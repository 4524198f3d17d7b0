#include "vm/values/map.h"

#include "vm/support/hash.h"
#include "vm/values/list.h"
#include "vm/values/numbers.h"
#include "vm/values/string.h"

enum { FIRST_CAPACITY = 8, NEIGHBOURS = 8 };

SY_INLINE uint32_t *index_of(const sy_map *map) {
    return (uint32_t *)(map->items + map->capacity);
}

SY_INLINE uint32_t hash_key(const sy_heap *heap, sy_value key) {
    if (sy_is_string(key)) {
        return (uint32_t)sy_string_hash(heap, sy_as_pointer(key));
    }
    int64_t whole;
    if (!sy_as_whole(key, &whole)) {
        return (uint32_t)sy_hash_words(heap->hash_seed, key, 1);
    }
    /* Ints and floats that are equal meet here. Neighbours get neighbouring slots, since programs
     * that count through their keys would otherwise miss the cache at each one. */
    uint32_t offset = (uint32_t)whole % NEIGHBOURS;
    return (uint32_t)sy_hash_words(heap->hash_seed, (uint64_t)whole / NEIGHBOURS, 0) + offset * 0x20000001U;
}

/* For two keys whose bits differ. */
static bool keys_equal(sy_value left, sy_value right) {
    if (sy_is_string(left) && sy_is_string(right)) {
        return sy_strings_equal(left, right);
    }
    int64_t left_whole;
    int64_t right_whole;
    return sy_as_whole(left, &left_whole) && sy_as_whole(right, &right_whole) &&
           left_whole == right_whole;
}

/* The slot of the key, or the empty one where it belongs. The map must have a buffer. */
SY_INLINE uint32_t *find_slot(const sy_map *map, sy_value key, uint32_t hash) {
    uint32_t *index = index_of(map);
    uint32_t mask = map->capacity - 1;
    for (uint32_t position = hash & mask;; position = (position + 1) & mask) {
        uint32_t slot = index[position];
        if (slot == 0) {
            return &index[position];
        }
        if (((slot ^ hash) & ~mask) == 0) {
            sy_value held = map->items[(slot & mask) - 1];
            if (SY_LIKELY(held == key) || keys_equal(held, key)) {
                return &index[position];
            }
        }
    }
}

SY_INLINE uint32_t slot_for(const sy_map *map, uint32_t hash, uint32_t value_item) {
    return (hash & ~(map->capacity - 1)) | value_item;
}

/* Copies the entries that remain into the map, which may be their own, and indexes them. */
static void rebuild(sy_heap *heap, sy_map *map, const sy_value *items, uint32_t count) {
    uint32_t *index = index_of(map);
    uint32_t mask = map->capacity - 1;
    memset(index, 0, map->capacity * sizeof *index);
    uint32_t kept = 0;
    for (uint32_t item = 0; item < count; item += 2) {
        if (items[item] != SY_UNDEFINED) {
            uint32_t hash = hash_key(heap, items[item]);
            uint32_t position = hash & mask;
            while (index[position] != 0) {
                position = (position + 1) & mask;
            }
            map->items[kept++] = items[item];
            map->items[kept++] = items[item + 1];
            index[position] = slot_for(map, hash, kept - 1);
        }
    }
    map->object.count = kept;
    map->key_count = kept / 2;
    sy_heap_barrier_items(heap, map, 0, kept);
}

/* Gives the map a new buffer that holds the source's entries, and room for more. */
static sy_status refill(sy_runtime *runtime, sy_map *map, const sy_map *source) {
    size_t capacity = FIRST_CAPACITY;
    while (capacity < (size_t)source->key_count * 3) {
        capacity *= 2;
    }
    const size_t item_size = sizeof(sy_value) + sizeof(uint32_t);
    SY_TRY(sy_check_size(runtime, capacity, item_size));
    sy_buffer *buffer =
        sy_heap_allocate(&runtime->heap, SY_TYPE_BUFFER, sizeof *buffer + capacity * item_size, 0);
    if (buffer == NULL) {
        return SY_HEAP_LIMIT;
    }
    const sy_value *items = source->items;
    map->items = buffer->values;
    map->capacity = (uint32_t)capacity;
    rebuild(&runtime->heap, map, items, source->object.count);
    return SY_OK;
}

sy_status sy_map_make(sy_runtime *runtime, sy_value *result) {
    sy_map *map = sy_heap_allocate(&runtime->heap, SY_TYPE_MAP, sizeof *map, 0);
    if (map == NULL) {
        return SY_HEAP_LIMIT;
    }
    sy_container_start(map, 0);
    *result = sy_tagged(map, SY_TAG_MAP);
    return SY_OK;
}

sy_status sy_map_admit_key(sy_runtime *runtime, sy_value key) {
    if (SY_LIKELY(sy_is_string(key))) {
        return sy_charge_bytes(runtime, sy_string_text(key).length);
    }
    if (key == SY_NAN) {
        return sy_fail(runtime, "A map key can't be nan.");
    }
    if (sy_is_list(key) || sy_is_stack(key) || sy_is_other(key, SY_TYPE_VECTOR)) {
        return sy_fail(runtime, "A map key can't be a %s, since it could change; use its str().",
                       sy_type_name(runtime, key));
    }
    return SY_OK;
}

sy_value *sy_map_find(const sy_heap *heap, const sy_map *map, sy_value key) {
    if (map->key_count == 0) {
        return NULL;
    }
    uint32_t slot = *find_slot(map, key, hash_key(heap, key));
    return slot == 0 ? NULL : &map->items[slot & (map->capacity - 1)];
}

sy_status sy_map_set(sy_runtime *runtime, sy_map *map, sy_value key, sy_value value) {
    sy_heap *heap = &runtime->heap;
    uint32_t hash = hash_key(heap, key);
    uint32_t *slot = map->capacity == 0 ? NULL : find_slot(map, key, hash);
    if (slot == NULL || *slot == 0) {
        if (slot == NULL || map->object.count == map->capacity) {
            SY_TRY(refill(runtime, map, map));
            slot = find_slot(map, key, hash);
        }
        sy_container_set(heap, map, map->object.count, key);
        *slot = slot_for(map, hash, map->object.count + 1);
        map->object.count += 2;
        map->key_count++;
    }
    sy_container_set(heap, map, *slot & (map->capacity - 1), value);
    return SY_OK;
}

/* Empties a slot, and moves back those that had to probe past it. Leaving it behind would let one
 * key, added and removed over and over, build a chain that every lookup must walk. */
static void vacate(const sy_heap *heap, sy_map *map, uint32_t hole) {
    uint32_t *index = index_of(map);
    uint32_t mask = map->capacity - 1;
    for (uint32_t next = (hole + 1) & mask; index[next] != 0; next = (next + 1) & mask) {
        uint32_t home = hash_key(heap, map->items[(index[next] & mask) - 1]);
        if (((next - home) & mask) >= ((next - hole) & mask)) {
            index[hole] = index[next];
            hole = next;
        }
    }
    index[hole] = 0;
}

/* Closes the gaps in time proportional to the entries, by using less of the same buffer. */
static void compact(sy_heap *heap, sy_map *map) {
    while (map->capacity > FIRST_CAPACITY && map->capacity / 4 >= map->object.count) {
        map->capacity /= 2;
    }
    rebuild(heap, map, map->items, map->object.count);
}

sy_value sy_map_remove(sy_heap *heap, sy_map *map, sy_value key) {
    uint32_t *slot = map->key_count == 0 ? NULL : find_slot(map, key, hash_key(heap, key));
    if (slot == NULL || *slot == 0) {
        return SY_UNDEFINED;
    }
    sy_value *entry = &map->items[(*slot & (map->capacity - 1)) - 1];
    sy_value removed = entry[1];
    vacate(heap, map, (uint32_t)(slot - index_of(map)));
    entry[0] = SY_UNDEFINED;
    entry[1] = SY_NIL;
    if (--map->key_count < (map->object.count + 3) / 4) {
        compact(heap, map);
    }
    return removed;
}

sy_status sy_map_copy(sy_runtime *runtime, const sy_map *map, sy_value *result) {
    SY_TRY(sy_charge_items(runtime, map->key_count));
    sy_value copy;
    SY_TRY(sy_map_make(runtime, &copy));
    sy_heap_protect(&runtime->heap, &copy);
    sy_status status = map->key_count == 0 ? SY_OK : refill(runtime, sy_as_pointer(copy), map);
    sy_heap_unprotect(&runtime->heap, 1);
    *result = copy;
    return status;
}
