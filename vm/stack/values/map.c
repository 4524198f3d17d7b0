#include "vm/stack/values/map.h"

#include "vm/stack/values/describe.h"
#include "vm/stack/values/list.h"
#include "vm/stack/values/numbers.h"
#include "vm/stack/values/string.h"

enum {
    FIRST_CAPACITY = 8,
    ITEM_BYTES = sizeof(sy_value) + sizeof(uint32_t), /* with its slot of the index */
    /* A full map closes its gaps, and does not grow, if this fraction of its entries are removed
     * ones. Near the heap limit, the second and smaller fraction is enough. */
    GAP_FRACTION = 4,
    GAP_FRACTION_NEAR_LIMIT = 16,
    /* A map that has shrunk gives up a value array that is this many times too large. */
    OVERSIZE_FACTOR = 4,
};

SY_INLINE uint64_t hash_plain_key(const sy_heap *heap, sy_value key) {
    if (sy_is_string(key)) {
        return sy_string_hash(heap, sy_as_pointer(key));
    }
    int64_t whole;
    return sy_as_whole(key, &whole) ? (uint64_t)whole : sy_hash_words(heap->hash_seed, key, 1);
}

SY_INLINE uint64_t hash_key(const sy_heap *heap, sy_value key) {
    if (SY_LIKELY(!sy_is_list(key))) {
        return hash_plain_key(heap, key);
    }
    const sy_list *list = sy_as_pointer(key);
    uint64_t hash = sy_hash_words(heap->hash_seed, list->object.count, 2);
    for (uint32_t index = 0; index < list->object.count; index++) {
        hash = sy_hash_words(heap->hash_seed, hash, hash_plain_key(heap, list->items[index]));
    }
    return hash;
}

/* A map holds its own copy of a key that is a list, which no program can reach or change. The
 * copy keeps its hash just past its last item, so that rebuilding the index never reads a long key.
 */
static sy_status copy_list_key(sy_runtime *runtime, uint64_t hash, sy_value *key) {
    const sy_list *list = sy_as_pointer(*key);
    sy_list *copy;
    SY_TRY(sy_list_make(runtime, SY_TYPE_LIST, (size_t)list->object.count + 1, &copy));
    memcpy(copy->items, list->items, list->object.count * sizeof(sy_value));
    copy->object.count = list->object.count;
    copy->items[copy->object.count] = hash;
    *key = sy_tagged(copy, SY_TAG_LIST);
    return SY_OK;
}

SY_INLINE uint64_t hash_held_key(const sy_heap *heap, sy_value key) {
    const sy_list *list = sy_as_pointer(key);
    return sy_is_list(key) ? list->items[list->object.count] : hash_plain_key(heap, key);
}

static bool keys_equal(sy_value left, sy_value right);

static bool list_keys_equal(const sy_list *left, const sy_list *right) {
    bool equal = left->object.count == right->object.count;
    for (uint32_t index = 0; equal && index < left->object.count; index++) {
        equal = left->items[index] == right->items[index] ||
                keys_equal(left->items[index], right->items[index]);
    }
    return equal;
}

/* Compares two keys whose bits differ. */
static bool keys_equal(sy_value left, sy_value right) {
    if (sy_is_list(left) && sy_is_list(right)) {
        return list_keys_equal(sy_as_pointer(left), sy_as_pointer(right));
    }
    if (sy_is_string(left) && sy_is_string(right)) {
        return sy_strings_equal(left, right);
    }
    int64_t left_whole;
    int64_t right_whole;
    return sy_as_whole(left, &left_whole) && sy_as_whole(right, &right_whole) &&
           left_whole == right_whole;
}

/* Returns the key's slot in the index, or NULL. */
SY_INLINE uint32_t *find_slot(const sy_heap *heap, const sy_map *map, sy_value key, uint64_t hash) {
    if (map->key_count == 0) {
        return NULL;
    }
    uint32_t mask = map->capacity - 1;
    for (uint32_t position = (uint32_t)hash;;
         position = sy_map_next_position(heap, hash, position)) {
        uint32_t *slot = &sy_map_index(map)[position & mask];
        if (*slot == SY_SLOT_EMPTY) {
            return NULL;
        }
        if (sy_slot_matches(*slot, hash, mask)) {
            sy_value held = map->items[(*slot & mask) - 1];
            if (SY_LIKELY(held == key) || keys_equal(held, key)) {
                return slot;
            }
        }
    }
}

/* Adds an entry to the index. It reuses removed slots, so that a key that is added and removed over
 * and over builds no long chain. */
SY_INLINE void index_item(const sy_heap *heap, sy_map *map, uint64_t hash, uint32_t value_item) {
    uint32_t *index = sy_map_index(map);
    uint32_t mask = map->capacity - 1;
    uint32_t position = (uint32_t)hash;
    while (index[position & mask] % 2 == 1) {
        position = sy_map_next_position(heap, hash, position);
    }
    index[position & mask] = ((uint32_t)hash & ~mask) | value_item;
}

/* Copies the entries that are not removed into the map, and indexes them. `items` may be the map's
 * own. */
static void rebuild(sy_heap *heap, sy_map *map, const sy_value *items, uint32_t count) {
    memset(sy_map_index(map), SY_SLOT_EMPTY, map->capacity * sizeof(uint32_t));
    uint32_t kept = 0;
    for (uint32_t item = 0; item < count; item += 2) {
        if (items[item] != SY_UNDEFINED) {
            index_item(heap, map, hash_held_key(heap, items[item]), kept + 1);
            map->items[kept++] = items[item];
            map->items[kept++] = items[item + 1];
        }
    }
    map->object.count = kept;
    map->key_count = kept / 2;
    sy_heap_barrier_items(heap, map, 0, kept);
}

static size_t array_size(size_t capacity) {
    return sizeof(sy_value_array) + capacity * ITEM_BYTES;
}

/* Returns the capacity that holds this many keys and leaves some entries free. */
static size_t capacity_for(size_t key_count) {
    size_t capacity = FIRST_CAPACITY;
    while (capacity - capacity / GAP_FRACTION < key_count * 2) {
        capacity *= 2;
    }
    return capacity;
}

/* Gives the map a new value array that holds the source's entries. */
static sy_status refill(sy_runtime *runtime, sy_map *map, const sy_map *source, size_t capacity) {
    SY_TRY(sy_check_size(runtime, capacity, ITEM_BYTES));
    sy_value_array *array =
        sy_heap_allocate(&runtime->heap, SY_TYPE_VALUE_ARRAY, array_size(capacity), 0);
    SY_TRY_ALLOCATED(array);
    const sy_value *items = source->items;
    map->items = array->values;
    map->capacity = (uint32_t)capacity;
    rebuild(&runtime->heap, map, items, source->object.count);
    return SY_OK;
}

/* Makes room for an entry in a full map. The map stays in its value array if it can, and a large
 * value array grows in place, so that the heap never has to hold two copies of a large map. */
static sy_status make_room(sy_runtime *runtime, sy_map *map) {
    sy_heap *heap = &runtime->heap;
    size_t capacity = capacity_for(map->key_count);
    if (map->capacity == 0) {
        return refill(runtime, map, map, capacity);
    }
    size_t held = sy_page_of(&sy_value_array_of(map->items)->object)->cell_size;
    size_t gaps = map->object.count - map->key_count * 2;
    if (gaps > map->capacity / GAP_FRACTION_NEAR_LIMIT &&
        array_size(capacity) > held + (heap->limit - sy_heap_bytes(heap)) / 2) {
        capacity = map->capacity;
    }
    size_t size = array_size(capacity);
    if (size > held ? held <= SY_LARGEST_CELL : size * OVERSIZE_FACTOR <= held) {
        return refill(runtime, map, map, capacity);
    }
    if (size > held) {
        SY_TRY(sy_check_size(runtime, capacity, ITEM_BYTES));
        sy_value_array *array = sy_heap_grow_value_array(heap, sy_value_array_of(map->items), size);
        SY_TRY_ALLOCATED(array);
        map->items = array->values;
    }
    map->capacity = (uint32_t)capacity;
    rebuild(heap, map, map->items, map->object.count);
    return SY_OK;
}

sy_status sy_map_make(sy_runtime *runtime, sy_value *result) {
    sy_map *map = sy_heap_allocate(&runtime->heap, SY_TYPE_MAP, sizeof *map, 0);
    SY_TRY_ALLOCATED(map);
    sy_container_start(map, 0);
    *result = sy_tagged(map, SY_TAG_MAP);
    return SY_OK;
}

SY_INLINE bool is_sequence(sy_value value) {
    return sy_is_list_or_stack(value) || sy_is_other(value, SY_TYPE_VECTOR);
}

static sy_status check_list_key(sy_runtime *runtime, const sy_list *list) {
    SY_TRY(sy_charge(runtime, sy_list_key_cost(list)));
    for (uint32_t index = 0; index < list->object.count; index++) {
        sy_value item = list->items[index];
        if (item == SY_NAN || is_sequence(item)) {
            return sy_fail(
                runtime,
                "A list that is a map key must be flat and hold no nan, but item %u is %s.", index,
                sy_describe(runtime, item).text);
        }
        SY_TRY(sy_charge_bytes(runtime, sy_is_string(item) ? sy_string_text(item).length : 0));
    }
    return SY_OK;
}

sy_status sy_map_admit_key(sy_runtime *runtime, sy_value key) {
    if (SY_LIKELY(sy_is_string(key))) {
        return sy_charge_bytes(runtime, sy_string_text(key).length);
    }
    if (key == SY_NAN) {
        return sy_fail(runtime, "A map key can't be nan.");
    }
    if (sy_is_list(key)) {
        return check_list_key(runtime, sy_as_pointer(key));
    }
    if (is_sequence(key)) {
        return sy_fail(runtime, "A map key can't be a %s; use a list of its items.",
                       sy_type_name(runtime, key));
    }
    return SY_OK;
}

sy_value *sy_map_find(const sy_heap *heap, const sy_map *map, sy_value key) {
    const uint32_t *slot = find_slot(heap, map, key, hash_key(heap, key));
    return slot == NULL ? NULL : &map->items[*slot & (map->capacity - 1)];
}

sy_status sy_map_set(sy_runtime *runtime, sy_map *map, sy_value key, sy_value value) {
    sy_heap *heap = &runtime->heap;
    uint64_t hash = hash_key(heap, key);
    const uint32_t *slot = find_slot(heap, map, key, hash);
    if (slot != NULL) {
        sy_container_set(heap, map, *slot & (map->capacity - 1), value);
        return SY_OK;
    }
    if (map->object.count == map->capacity) {
        SY_TRY(make_room(runtime, map));
    }
    if (SY_UNLIKELY(sy_is_list(key))) {
        SY_TRY(copy_list_key(runtime, hash, &key));
    }
    sy_container_set(heap, map, map->object.count++, key);
    index_item(heap, map, hash, map->object.count);
    sy_container_set(heap, map, map->object.count++, value);
    map->key_count++;
    return SY_OK;
}

/* Closes the gaps in time proportional to the entries, by using less of the same value array. */
static void compact(sy_heap *heap, sy_map *map) {
    while (map->capacity > FIRST_CAPACITY && map->capacity / 4 >= map->object.count) {
        map->capacity /= 2;
    }
    rebuild(heap, map, map->items, map->object.count);
}

sy_value sy_map_remove(sy_heap *heap, sy_map *map, sy_value key) {
    uint32_t *slot = find_slot(heap, map, key, hash_key(heap, key));
    if (slot == NULL) {
        return SY_UNDEFINED;
    }
    sy_value *entry = &map->items[(*slot & (map->capacity - 1)) - 1];
    sy_value removed = entry[1];
    *slot = SY_SLOT_REMOVED;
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
    if (map->key_count > 0) {
        SY_TRY_ROOTED(&runtime->heap, copy,
                      refill(runtime, sy_as_pointer(copy), map, capacity_for(map->key_count)));
    }
    *result = copy;
    return SY_OK;
}
