/* The builtins that sort. They are stable. A long list of floats or of small ints is sorted by
 * radix, and any other by merging. */
#include "vm/stack/builtins/ordering.h"
#include "vm/stack/values/describe.h"
#include "vm/stack/values/list.h"
#include "vm/stack/values/scratch.h"

enum { DIGIT_BITS = 11, DIGIT_COUNT = 1 << DIGIT_BITS, FEWEST_FOR_RADIX = 512 };

typedef enum { FLOATS, SMALL_INTS, MIXED_NUMBERS, STRINGS, LISTS } item_kind;

/* A sort of indexes, each of which stands for the key at that index. */
typedef struct {
    const sy_builtin_call *call;
    const sy_value *keys;
    sy_status status; /* once two lists could not be ordered, no more are compared */
} indexed_sort;

/* Returns an unsigned key that is ordered as the numbers are, with 0 and -0 alike. Negating, unlike
 * flipping every bit, keeps a float's low bits zero, so the radix sort can skip them. */
SY_INLINE uint64_t key_of(item_kind kind, sy_value item) {
    const uint64_t sign = (uint64_t)1 << 63;
    return kind == SMALL_INTS ? item : item >= sign ? -item : item + sign;
}

/* `indexed` is NULL if the values that are sorted are their own keys. */
SY_INLINE bool is_less(item_kind kind, indexed_sort *indexed, sy_value left, sy_value right) {
    if (indexed != NULL) {
        left = indexed->keys[left];
        right = indexed->keys[right];
    }
    if (indexed != NULL && kind == LISTS) {
        sy_order order = SY_EQUAL;
        if (indexed->status == SY_OK) {
            indexed->status = sy_order_values(indexed->call, right, left, &order);
        }
        return order == SY_GREATER;
    }
    if (kind == FLOATS || kind == SMALL_INTS) {
        return key_of(kind, left) < key_of(kind, right);
    }
    return (kind == STRINGS ? sy_order_strings : sy_order_numbers)(left, right) == SY_LESS;
}

SY_INLINE void merge(item_kind kind, indexed_sort *indexed, const sy_value *left,
                     const sy_value *middle, const sy_value *end, sy_value *target) {
    const sy_value *right = middle;
    while (left < middle && right < end) {
        bool takes_right = is_less(kind, indexed, *right, *left);
        *target++ = takes_right ? *right : *left;
        right += takes_right;
        left += !takes_right;
    }
    while (left < middle) {
        *target++ = *left++;
    }
    while (right < end) {
        *target++ = *right++;
    }
}

/* Both sorts move the items to and fro between two arrays, and return the one they end in. */
SY_INLINE sy_value *merge_sort(item_kind kind, indexed_sort *indexed, sy_value *items,
                               sy_value *spare, size_t count) {
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t start = 0; start < count; start += 2 * width) {
            merge(kind, indexed, items + start, items + SY_MIN(start + width, count),
                  items + SY_MIN(start + 2 * width, count), spare + start);
        }
        sy_value *merged = spare;
        spare = items;
        items = merged;
    }
    return items;
}

SY_INLINE void distribute(item_kind kind, const sy_value *items, sy_value *target, size_t count,
                          uint64_t lowest, int shift) {
    uint32_t places[DIGIT_COUNT] = {0};
    for (size_t index = 0; index < count; index++) {
        places[((key_of(kind, items[index]) - lowest) >> shift) % DIGIT_COUNT]++;
    }
    uint32_t place = 0;
    for (size_t digit = 0; digit < DIGIT_COUNT; digit++) {
        uint32_t taken = places[digit];
        places[digit] = place;
        place += taken;
    }
    for (size_t index = 0; index < count; index++) {
        target[places[((key_of(kind, items[index]) - lowest) >> shift) % DIGIT_COUNT]++] =
            items[index];
    }
}

/* Sorts only by the bits in which the keys differ, which for whole floats are about half of
 * them. */
SY_INLINE sy_value *radix_sort(item_kind kind, sy_value *items, sy_value *spare, size_t count) {
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    uint64_t differing = 0;
    for (size_t index = 0; index < count; index++) {
        uint64_t key = key_of(kind, items[index]);
        lowest = SY_MIN(lowest, key);
        highest = SY_MAX(highest, key);
        differing |= key ^ key_of(kind, items[0]);
    }
    if (differing == 0) {
        return items;
    }
    int top = 64 - __builtin_clzll(highest - lowest);
    for (int shift = __builtin_ctzll(differing); shift < top; shift += DIGIT_BITS) {
        distribute(kind, items, spare, count, lowest, shift);
        sy_value *distributed = spare;
        spare = items;
        items = distributed;
    }
    return items;
}

/* Each call below passes a constant kind, so the compiler inlines a specialised sort for it. */
static sy_value *sort_items(item_kind kind, sy_value *items, sy_value *spare, size_t count) {
    switch (kind) {
    case FLOATS:
        return count < FEWEST_FOR_RADIX ? merge_sort(FLOATS, NULL, items, spare, count)
                                        : radix_sort(FLOATS, items, spare, count);
    case SMALL_INTS:
        return count < FEWEST_FOR_RADIX ? merge_sort(SMALL_INTS, NULL, items, spare, count)
                                        : radix_sort(SMALL_INTS, items, spare, count);
    default:
        return merge_sort(kind, NULL, items, spare, count);
    }
}

static sy_status refuse_key(const sy_builtin_call *call, const sy_value *keys, uint32_t index) {
    if (call->builtin == SY_BUILTIN_sort) {
        return sy_refuse_item(call,
                              sy_is_list(keys[0]) ? "a list of all lists"
                                                  : "a list of all numbers or all strings",
                              index);
    }
    return sy_fail(call->runtime,
                   "sortBy() needs keys that are all numbers, all strings or all lists, but the "
                   "key of item %u is %s.",
                   index, sy_describe(call->runtime, keys[index]).text);
}

static sy_status find_kind(const sy_builtin_call *call, const sy_value *keys, uint32_t count,
                           item_kind *kind) {
    bool of_strings = count > 0 && sy_is_string(keys[0]);
    bool of_lists = count > 0 && sy_is_list(keys[0]);
    bool all_floats = true;
    bool all_small_ints = true;
    for (uint32_t index = 0; index < count; index++) {
        sy_value key = keys[index];
        if (of_strings ? !sy_is_string(key)
            : of_lists ? !sy_is_list(key)
                       : !sy_is_number(key) || key == SY_NAN) {
            return refuse_key(call, keys, index);
        }
        all_floats &= sy_is_float(key);
        all_small_ints &= sy_is_small_int(key);
    }
    item_kind numbers = all_floats ? FLOATS : all_small_ints ? SMALL_INTS : MIXED_NUMBERS;
    *kind = of_strings ? STRINGS : of_lists ? LISTS : numbers;
    return SY_OK;
}

/* Numbers and strings are paid for in advance, and lists as they are compared. A comparison reads
 * no more than the string that it puts in place, so each round of merging reads each about once. */
static sy_status charge_for_sort(sy_runtime *runtime, item_kind kind, const sy_value *keys,
                                 uint32_t count) {
    uint64_t rate = kind == LISTS     ? 0
                    : kind == STRINGS ? SY_RATE_SORTED_STRINGS
                                      : SY_RATE_SORTED_NUMBERS;
    uint64_t round_cost = count / SY_ITEMS_PER_CHARGE * rate;
    for (uint32_t index = 0; kind == STRINGS && index < count; index++) {
        round_cost += sy_string_text(keys[index]).length / SY_BYTES_PER_CHARGE;
    }
    uint64_t rounds = count < 2 ? 0 : 32 - (uint64_t)__builtin_clz(count - 1);
    return sy_charge(runtime, SY_COST_SORT + rounds * round_cost);
}

/* Returns the items in the order of their keys, in one half of `spare`, which holds 2 * count. */
static const sy_value *sort_indexes(item_kind kind, indexed_sort *indexed, const sy_value *items,
                                    sy_value *spare, uint32_t count) {
    for (uint32_t index = 0; index < count; index++) {
        spare[index] = index;
    }
    sy_value *sorted = kind == FLOATS ? merge_sort(FLOATS, indexed, spare, spare + count, count)
                                      : merge_sort(kind, indexed, spare, spare + count, count);
    for (uint32_t index = 0; index < count; index++) {
        sorted[index] = items[sorted[index]];
    }
    return sorted;
}

/* Fills the list with the items, which are as many as its own, in the order of their keys. If it
 * fails, the list is unchanged. */
static sy_status sort_into(const sy_builtin_call *call, sy_list *list, const sy_value *keys,
                           const sy_value *items) {
    sy_heap *heap = &call->runtime->heap;
    uint32_t count = list->object.count;
    item_kind kind = FLOATS;
    SY_TRY(find_kind(call, keys, count, &kind));
    SY_TRY(charge_for_sort(call->runtime, kind, keys, count));
    bool is_direct = keys == list->items && kind != LISTS;
    sy_scratch spare;
    sy_scratch_start(&spare);
    SY_TRY(sy_scratch_reserve(heap, &spare, count * sizeof(sy_value) * (is_direct ? 1 : 2)));
    indexed_sort indexed = {.call = call, .keys = keys};
    const sy_value *sorted = is_direct ? sort_items(kind, list->items, spare.memory, count)
                                       : sort_indexes(kind, &indexed, items, spare.memory, count);
    if (indexed.status == SY_OK && sorted != list->items) {
        memcpy(list->items, sorted, count * sizeof(sy_value));
    }
    sy_scratch_free(heap, &spare);
    sy_heap_barrier_items(heap, list, 0, count);
    SY_TRY(indexed.status);
    return sy_return(call, call->arguments[0]);
}

SY_DEFINE_BUILTIN(sort) {
    sy_list *list;
    SY_TRY(sy_list_argument(call, &list));
    return sort_into(call, list, list->items, list->items);
}

sy_status sy_check_sort_by(sy_context *context, const sy_value *arguments) {
    const sy_builtin_call call = {context, &context->runtime, arguments, NULL, SY_BUILTIN_sort_by};
    sy_value key = arguments[1];
    sy_list *list;
    SY_TRY(sy_list_argument(&call, &list));
    return sy_require(&call, 1,
                      sy_has_tag(key, SY_TAG_CLOSURE) || sy_is_other(key, SY_TYPE_BUILTIN) ||
                          sy_is_other(key, SY_TYPE_BOUND_METHOD),
                      "a function");
}

/* This is only the last part of sortBy, and only the code in exec/sort_by.c calls it. Its second
 * argument is a list of the keys, followed by the items that they came from. */
SY_DEFINE_BUILTIN(sort_by) {
    sy_list *list = sy_as_pointer(call->arguments[0]);
    const sy_list *work = sy_as_pointer(call->arguments[1]);
    uint32_t count = work->object.count / 2;
    if (list->object.count != count) {
        return sy_fail(call->runtime,
                       "sortBy() was given %u items, but its key function left the list with %u.",
                       count, list->object.count);
    }
    return sort_into(call, list, work->items, work->items + count);
}
