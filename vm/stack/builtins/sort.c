/* A stable sort: by radix for a long list of floats or of small ints, and otherwise by merging. */
#include "vm/stack/builtins/call.h"
#include "vm/stack/values/comparison.h"
#include "vm/stack/values/list.h"
#include "vm/stack/values/scratch.h"

enum { DIGIT_BITS = 11, DIGIT_COUNT = 1 << DIGIT_BITS, FEWEST_FOR_RADIX = 512 };

typedef enum { FLOATS, SMALL_INTS, MIXED_NUMBERS, STRINGS } item_kind;

/* Returns an unsigned key that is ordered as the numbers are, with 0 and -0 alike. Negating, unlike
 * flipping every bit, keeps a float's low bits zero, so the radix sort can skip them. */
SY_INLINE uint64_t key_of(item_kind kind, sy_value item) {
    const uint64_t sign = (uint64_t)1 << 63;
    return kind == SMALL_INTS ? item : item >= sign ? -item : item + sign;
}

SY_INLINE bool is_less(item_kind kind, sy_value left, sy_value right) {
    if (kind == FLOATS || kind == SMALL_INTS) {
        return key_of(kind, left) < key_of(kind, right);
    }
    return (kind == STRINGS ? sy_order_strings : sy_order_numbers)(left, right) == SY_LESS;
}

SY_INLINE void merge(item_kind kind, const sy_value *left, const sy_value *middle,
                     const sy_value *end, sy_value *target) {
    const sy_value *right = middle;
    while (left < middle && right < end) {
        bool takes_right = is_less(kind, *right, *left);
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
SY_INLINE sy_value *merge_sort(item_kind kind, sy_value *items, sy_value *spare, size_t count) {
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t start = 0; start < count; start += 2 * width) {
            merge(kind, items + start, items + SY_MIN(start + width, count),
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
        return count < FEWEST_FOR_RADIX ? merge_sort(FLOATS, items, spare, count)
                                        : radix_sort(FLOATS, items, spare, count);
    case SMALL_INTS:
        return count < FEWEST_FOR_RADIX ? merge_sort(SMALL_INTS, items, spare, count)
                                        : radix_sort(SMALL_INTS, items, spare, count);
    default:
        return merge_sort(kind, items, spare, count);
    }
}

static sy_status inspect_numbers(const sy_builtin_call *call, const sy_list *list,
                                 item_kind *kind) {
    bool all_floats = true;
    bool all_small_ints = true;
    for (uint32_t index = 0; index < list->object.count; index++) {
        sy_value item = list->items[index];
        if (!sy_is_number(item) || item == SY_NAN) {
            return sy_refuse_item(call, "a list of all numbers or all strings", index);
        }
        all_floats &= sy_is_float(item);
        all_small_ints &= sy_is_small_int(item);
    }
    *kind = all_floats ? FLOATS : all_small_ints ? SMALL_INTS : MIXED_NUMBERS;
    return SY_OK;
}

/* A comparison reads no more than the string that it puts in place, so in one round of merging
 * each string is read about once. */
static sy_status inspect_strings(const sy_builtin_call *call, const sy_list *list,
                                 uint64_t *round_cost) {
    for (uint32_t index = 0; index < list->object.count; index++) {
        if (!sy_is_string(list->items[index])) {
            return sy_refuse_item(call, "a list of all numbers or all strings", index);
        }
        *round_cost += sy_string_text(list->items[index]).length / SY_BYTES_PER_CHARGE;
    }
    return SY_OK;
}

SY_DEFINE_BUILTIN(sort) {
    SY_TRY(sy_require(call, 0, sy_is_list(call->arguments[0]), "a list"));
    sy_heap *heap = &call->runtime->heap;
    sy_list *list = sy_as_pointer(call->arguments[0]);
    uint32_t count = list->object.count;
    bool of_strings = count > 0 && sy_is_string(list->items[0]);
    item_kind kind = STRINGS;
    uint64_t round_cost = (uint64_t)(count / SY_ITEMS_PER_CHARGE) *
                          (of_strings ? SY_RATE_SORTED_STRINGS : SY_RATE_SORTED_NUMBERS);
    SY_TRY(of_strings ? inspect_strings(call, list, &round_cost)
                      : inspect_numbers(call, list, &kind));
    uint64_t rounds = count < 2 ? 0 : 32 - (uint64_t)__builtin_clz(count - 1);
    SY_TRY(sy_charge(call->runtime, SY_COST_SORT + rounds * round_cost));

    sy_scratch spare;
    sy_scratch_start(&spare);
    SY_TRY(sy_scratch_reserve(heap, &spare, count * sizeof(sy_value)));
    const sy_value *sorted = sort_items(kind, list->items, spare.memory, count);
    if (sorted != list->items) {
        memcpy(list->items, sorted, count * sizeof(sy_value));
    }
    sy_scratch_free(heap, &spare);
    sy_heap_barrier_items(heap, list, 0, count);
    return sy_return(call, call->arguments[0]);
}
