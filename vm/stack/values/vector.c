#include "vm/stack/values/vector.h"

#include "vm/stack/values/arithmetic.h"
#include "vm/stack/values/describe.h"
#include "vm/stack/values/numbers.h"

static sy_vector *allocate(sy_runtime *runtime, size_t count) {
    return sy_heap_allocate(&runtime->heap, SY_TYPE_VECTOR,
                            sizeof(sy_vector) + count * sizeof(double), (uint32_t)count);
}

sy_status sy_vector_refuse_item(sy_runtime *runtime, sy_value item) {
    return sy_fail(runtime, "A vector holds only numbers, but got %s.",
                   sy_describe(runtime, item).text);
}

sy_status sy_vector_make_from(sy_runtime *runtime, const sy_value *items, size_t count,
                              sy_value *result) {
    sy_vector *vector = allocate(runtime, count);
    SY_TRY_ALLOCATED(vector);
    for (size_t index = 0; index < count; index++) {
        if (!sy_is_number(items[index])) {
            return sy_vector_refuse_item(runtime, items[index]);
        }
        vector->items[index] = sy_number_as_float(items[index]);
    }
    *result = sy_tagged(vector, SY_TAG_OTHER);
    return SY_OK;
}

sy_status sy_vector_copy(sy_runtime *runtime, const double *items, size_t count, sy_value *result) {
    SY_TRY(sy_charge_items(runtime, count));
    sy_vector *vector = allocate(runtime, count);
    SY_TRY_ALLOCATED(vector);
    memcpy(vector->items, items, count * sizeof *items);
    *result = sy_tagged(vector, SY_TAG_OTHER);
    return SY_OK;
}

/* With a stride of 0, every item is combined with the same number. */
SY_INLINE void combine(sy_opcode opcode, double *result, const sy_vector *left, const double *right,
                       size_t stride) {
    for (size_t index = 0; index < left->object.count; index++) {
        result[index] = sy_combine_floats(opcode, left->items[index], right[index * stride]);
    }
}

sy_status sy_vector_arithmetic(sy_runtime *runtime, sy_opcode opcode, const sy_vector *left,
                               sy_value right, sy_value *result) {
    const sy_vector *other = sy_is_vector(right) ? sy_as_pointer(right) : NULL;
    if (other != NULL && other->object.count != left->object.count) {
        return sy_fail(runtime, "The vectors must have the same length, but have %u and %u items.",
                       left->object.count, other->object.count);
    }
    SY_TRY(sy_charge_items(runtime, left->object.count));
    sy_vector *vector = allocate(runtime, left->object.count);
    SY_TRY_ALLOCATED(vector);
    double number = other == NULL ? sy_number_as_float(right) : 0;
    const double *items = other == NULL ? &number : other->items;
    /* Each case inlines a loop of its own, which does not test the opcode for each item. */
    switch (opcode) {
    case SY_OP_ADD:
        combine(SY_OP_ADD, vector->items, left, items, other != NULL);
        break;
    case SY_OP_SUB:
        combine(SY_OP_SUB, vector->items, left, items, other != NULL);
        break;
    case SY_OP_MUL:
        combine(SY_OP_MUL, vector->items, left, items, other != NULL);
        break;
    default:
        combine(SY_OP_DIV, vector->items, left, items, other != NULL);
    }
    *result = sy_tagged(vector, SY_TAG_OTHER);
    return SY_OK;
}
