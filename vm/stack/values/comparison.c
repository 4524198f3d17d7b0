#include "vm/stack/values/comparison.h"

#include "vm/stack/values/identity_table.h"
#include "vm/stack/values/list.h"
#include "vm/stack/values/numbers.h"
#include "vm/stack/values/scratch.h"
#include "vm/stack/values/string.h"
#include "vm/stack/values/vector.h"

#define ORDER_OF(left, right) ((sy_order)(((left) > (right)) - ((left) < (right))))

static sy_order order_int_and_float(int64_t integer, double real) {
    /* Rounding the int keeps the order, so only a tie needs a closer look. The float is whole in
     * that case. */
    double rounded = (double)integer;
    if (rounded != real) {
        return ORDER_OF(rounded, real);
    }
    return real == 0x1p63 ? SY_LESS : ORDER_OF(integer, (int64_t)real);
}

sy_order sy_order_numbers(sy_value left, sy_value right) {
    if (left == SY_NAN || right == SY_NAN) {
        return SY_UNORDERED;
    }
    if (sy_is_float(left)) {
        return sy_is_float(right)
                   ? ORDER_OF(sy_as_float(left), sy_as_float(right))
                   : (sy_order)-order_int_and_float(sy_as_int(right), sy_as_float(left));
    }
    return sy_is_float(right) ? order_int_and_float(sy_as_int(left), sy_as_float(right))
                              : ORDER_OF(sy_as_int(left), sy_as_int(right));
}

/* Every string has eight bytes to read, since short ones are padded with zeros. */
SY_INLINE uint64_t leading_bytes(sy_text text) {
    uint64_t word;
    memcpy(&word, text.bytes, sizeof word);
    return __builtin_bswap64(word);
}

sy_order sy_order_strings(sy_value left, sy_value right) {
    sy_text first = sy_string_text(left);
    sy_text second = sy_string_text(right);
    if (leading_bytes(first) != leading_bytes(second) || left == right) {
        return ORDER_OF(leading_bytes(first), leading_bytes(second));
    }
    int difference = memcmp(first.bytes, second.bytes, SY_MIN(first.length, second.length));
    return difference != 0 ? ORDER_OF(difference, 0) : ORDER_OF(first.length, second.length);
}

sy_status sy_same(sy_runtime *runtime, sy_value left, sy_value right, bool *same) {
    if (left != right && sy_is_string(left) && sy_is_string(right)) {
        size_t length = sy_string_text(left).length;
        SY_TRY(sy_charge_bytes(runtime, length == sy_string_text(right).length ? length : 0));
        *same = sy_strings_equal(left, right);
    } else {
        *same = left == right ||
                (sy_is_int(left) && sy_is_int(right) && sy_as_int(left) == sy_as_int(right));
    }
    return SY_OK;
}

static sy_status vectors_equal(sy_runtime *runtime, const sy_vector *left, const sy_vector *right,
                               bool *equal) {
    uint32_t count = left->object.count;
    *equal = count == right->object.count;
    SY_TRY(sy_charge_items(runtime, *equal ? count : 0));
    for (uint32_t index = 0; *equal && index < count; index++) {
        *equal = left->items[index] == right->items[index];
    }
    return SY_OK;
}

/* Compares any two values except two different lists. */
SY_INLINE sy_status leaves_equal(sy_runtime *runtime, sy_value left, sy_value right, bool *equal) {
    if (left == right) {
        *equal = left != SY_NAN;
    } else if (sy_is_number(left) && sy_is_number(right)) {
        *equal = sy_order_numbers(left, right) == SY_EQUAL;
    } else if (sy_is_vector(left) && sy_is_vector(right)) {
        return vectors_equal(runtime, sy_as_pointer(left), sy_as_pointer(right), equal);
    } else {
        return sy_same(runtime, left, right, equal);
    }
    return SY_OK;
}

SY_INLINE bool are_different_lists(sy_value left, sy_value right) {
    return left != right && sy_is_list_or_stack(left) && sy_is_list_or_stack(right);
}

/* ---- Nested lists ----
 *
 * Lists may be shared or cyclic. Two lists that are being compared are assumed to be equal and are
 * joined in a union-find forest, so that the pair is skipped if it is met again. A pair is joined
 * only once in every ITEMS_BETWEEN_JOINS items. That keeps the forest small, and the walk is still
 * linear, since there cannot be more joins than lists. */

enum { ITEMS_BETWEEN_JOINS = 32 };

typedef struct {
    const sy_value *left;
    const sy_value *right;
    size_t count;
} item_run;

typedef struct {
    sy_runtime *runtime;
    item_run run;
    sy_scratch *suspended; /* the runs to go back to */
    size_t depth;
    sy_identity_table parents;
    size_t items_since_join;
    uint64_t item_count;
    uint64_t list_count;
    uint64_t leaf_count;
} equality_walk;

static sy_value find_root(const sy_identity_table *parents, sy_value list) {
    for (uint64_t *parent; (parent = sy_identity_find(parents, list)) != NULL; list = *parent) {
        const uint64_t *grandparent = sy_identity_find(parents, *parent);
        if (grandparent == NULL) {
            return *parent;
        }
        *parent = *grandparent;
    }
    return list;
}

static sy_status enter_lists(equality_walk *walk, sy_value left, sy_value right, bool *equal) {
    sy_heap *heap = &walk->runtime->heap;
    const sy_list *first = sy_as_pointer(left);
    const sy_list *second = sy_as_pointer(right);
    SY_TRY(sy_charge_more_items(walk->runtime, &walk->list_count, 1, SY_RATE_COMPARED_LISTS));
    *equal = first->object.count == second->object.count;
    sy_value left_root = find_root(&walk->parents, left);
    sy_value right_root = find_root(&walk->parents, right);
    if (!*equal || left_root == right_root) {
        return SY_OK;
    }
    walk->items_since_join += first->object.count;
    if (walk->items_since_join >= ITEMS_BETWEEN_JOINS) {
        walk->items_since_join = 0;
        SY_TRY(sy_identity_set(heap, &walk->parents, left_root, right_root));
    }
    if (walk->run.count > 0) {
        SY_TRY(sy_scratch_reserve(heap, walk->suspended, (walk->depth + 1) * sizeof(item_run)));
        ((item_run *)walk->suspended->memory)[walk->depth++] = walk->run;
    }
    walk->run = (item_run){first->items, second->items, first->object.count};
    return SY_OK;
}

/* Comparing two objects costs extra, since reading them may miss the processor's cache. */
SY_INLINE sy_status compare_leaves(equality_walk *walk, sy_value left, sy_value right,
                                   bool *equal) {
    if (left != right && sy_is_object(left) && sy_is_object(right)) {
        SY_TRY(sy_charge_more_items(walk->runtime, &walk->leaf_count, 1, SY_RATE_COMPARED_OBJECTS));
    }
    return leaves_equal(walk->runtime, left, right, equal);
}

static sy_status compare_runs(equality_walk *walk, bool *equal) {
    *equal = true;
    while (*equal && (walk->run.count > 0 || walk->depth > 0)) {
        if (walk->run.count == 0) {
            walk->run = ((item_run *)walk->suspended->memory)[--walk->depth];
        }
        sy_prefetch_ahead(walk->run.left, walk->run.count);
        sy_prefetch_ahead(walk->run.right, walk->run.count);
        sy_value left = *walk->run.left++;
        sy_value right = *walk->run.right++;
        walk->run.count--;
        if (++walk->item_count % SY_ITEMS_PER_CHARGE == 0) {
            SY_TRY(sy_charge(walk->runtime, SY_RATE_COMPARED_ITEMS));
        }
        SY_TRY(are_different_lists(left, right) ? enter_lists(walk, left, right, equal)
                                                : compare_leaves(walk, left, right, equal));
    }
    return SY_OK;
}

sy_status sy_items_equal(sy_runtime *runtime, const sy_value *left, const sy_value *right,
                         size_t count, bool *equal) {
    sy_scratch suspended;
    sy_scratch_start(&suspended);
    equality_walk walk = {.runtime = runtime, .run = {left, right, count}, .suspended = &suspended};
    sy_status status = compare_runs(&walk, equal);
    sy_identity_free(&runtime->heap, &walk.parents);
    sy_scratch_free(&runtime->heap, &suspended);
    return status;
}

sy_status sy_equal(sy_runtime *runtime, sy_value left, sy_value right, bool *equal) {
    if (!are_different_lists(left, right)) {
        return leaves_equal(runtime, left, right, equal);
    }
    const sy_list *first = sy_as_pointer(left);
    const sy_list *second = sy_as_pointer(right);
    *equal = first->object.count == second->object.count;
    return *equal ? sy_items_equal(runtime, first->items, second->items, first->object.count, equal)
                  : SY_OK;
}
