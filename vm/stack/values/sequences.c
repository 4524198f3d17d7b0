#include "vm/stack/values/sequences.h"

#include "vm/stack/values/comparison.h"
#include "vm/stack/values/list.h"
#include "vm/stack/values/string.h"
#include "vm/stack/values/vector.h"

/* Makes a list whose items are not set. The caller must fill it before anything else is
 * allocated. */
static sy_status make_unfilled(sy_runtime *runtime, const sy_list *model, size_t count,
                               sy_list **list) {
    SY_TRY(sy_check_size(runtime, count, sizeof(sy_value)));
    SY_TRY(sy_charge_items(runtime, count));
    SY_TRY(sy_list_make(runtime, model->object.type, count, list));
    (*list)->object.count = (uint32_t)count;
    return SY_OK;
}

sy_status sy_list_concatenate(sy_runtime *runtime, const sy_list *left, const sy_list *right,
                              sy_value *result) {
    sy_list *list;
    SY_TRY(make_unfilled(runtime, left, (size_t)left->object.count + right->object.count, &list));
    void *rest = mempcpy(list->items, left->items, left->object.count * sizeof(sy_value));
    memcpy(rest, right->items, right->object.count * sizeof(sy_value));
    *result = sy_object_value(list);
    return SY_OK;
}

sy_status sy_stack_subtract(sy_runtime *runtime, const sy_list *left, const sy_list *right,
                            sy_value *result) {
    uint32_t taken = right->object.count;
    if (taken > left->object.count) {
        return sy_fail(runtime, "Can't take a stack of %u off a stack of %u.", taken,
                       left->object.count);
    }
    uint32_t kept = left->object.count - taken;
    bool equal;
    SY_TRY(sy_items_equal(runtime, left->items + kept, right->items, taken, &equal));
    if (!equal) {
        return sy_fail(runtime, "The right stack's items do not match the top of the left stack.");
    }
    return sy_slice(runtime, sy_object_value(left), 0, kept, result);
}

/* Repeats the pattern by doubling what is already filled, so that a short pattern is no slower than
 * a long one. */
static void fill(void *target, size_t size, const void *pattern, size_t pattern_size) {
    memcpy(target, pattern, SY_MIN(size, pattern_size));
    for (size_t filled = pattern_size; filled < size; filled *= 2) {
        memcpy((char *)target + filled, target, SY_MIN(filled, size - filled));
    }
}

static sy_status repeat_text(sy_runtime *runtime, sy_text text, size_t length, sy_value *result) {
    if (length <= SY_SHORT_STRING_BYTES) {
        char bytes[SY_SHORT_STRING_BYTES];
        fill(bytes, length, text.bytes, text.length);
        return sy_string_make(runtime, (sy_text){bytes, length}, result);
    }
    SY_TRY(sy_check_size(runtime, length, 1));
    SY_TRY(sy_charge_bytes(runtime, length));
    char *bytes;
    SY_TRY(sy_string_make_long(runtime, length, &bytes, result));
    fill(bytes, length, text.bytes, text.length);
    return SY_OK;
}

sy_status sy_repeat(sy_runtime *runtime, sy_value sequence, uint64_t times, sy_value *result) {
    size_t count = sy_as_object(sequence)->count * SY_MIN(times, SY_MAXIMUM_LENGTH + 1);
    if (sy_is_string(sequence)) {
        return repeat_text(runtime, sy_string_text(sequence), count, result);
    }
    const sy_list *pattern = sy_as_pointer(sequence);
    sy_list *list;
    SY_TRY(make_unfilled(runtime, pattern, count, &list));
    fill(list->items, count * sizeof(sy_value), pattern->items,
         pattern->object.count * sizeof(sy_value));
    *result = sy_object_value(list);
    return SY_OK;
}

sy_status sy_slice(sy_runtime *runtime, sy_value sequence, size_t start, size_t count,
                   sy_value *result) {
    if (sy_is_string(sequence)) {
        SY_TRY(sy_charge_bytes(runtime, count));
        return sy_string_make(runtime, (sy_text){sy_string_text(sequence).bytes + start, count},
                              result);
    }
    if (sy_is_vector(sequence)) {
        const sy_vector *vector = sy_as_pointer(sequence);
        return sy_vector_copy(runtime, vector->items + start, count, result);
    }
    const sy_list *list = sy_as_pointer(sequence);
    SY_TRY(sy_charge_items(runtime, count));
    return sy_list_make_from(runtime, list->object.type, list->items + start, count, result);
}
