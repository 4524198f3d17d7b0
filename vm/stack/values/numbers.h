/* Tests and converts numbers. A number is a float, a small int that fits in a value, or a wide int
 * on the heap. See runtime.h for ownership and threads. */
#pragma once

#include "vm/stack/values/runtime.h"

SY_INLINE bool sy_is_int(sy_value value) {
    return sy_is_small_int(value) || sy_is_other(value, SY_TYPE_WIDE_INT);
}

SY_INLINE int64_t sy_as_int(sy_value value) {
    return sy_is_small_int(value) ? sy_as_small_int(value)
                                  : ((const sy_wide_int *)sy_as_pointer(value))->integer;
}

SY_INLINE bool sy_is_number(sy_value value) {
    return sy_is_float(value) || sy_is_int(value);
}

SY_INLINE double sy_number_as_float(sy_value value) {
    return sy_is_float(value) ? sy_as_float(value) : (double)sy_as_int(value);
}

SY_INLINE bool sy_float_as_whole(double real, int64_t *whole) {
    if (!(real >= -0x1p63 && real < 0x1p63)) {
        return false;
    }
    *whole = (int64_t)real;
    return (double)*whole == real;
}

/* Whether the value is an int, or a float that equals one. */
SY_INLINE bool sy_as_whole(sy_value value, int64_t *whole) {
    if (sy_is_int(value)) {
        *whole = sy_as_int(value);
        return true;
    }
    return sy_float_as_whole(sy_as_float(value), whole);
}

/* Like sy_as_whole, but a whole float beyond an int's range gives the nearest int. This suits sizes
 * and positions, where any such number is simply too large. */
SY_INLINE bool sy_as_clamped_whole(sy_value value, int64_t *whole) {
    if (sy_as_whole(value, whole)) {
        return true;
    }
    double real = sy_as_float(value);
    *whole = real < 0 ? INT64_MIN : INT64_MAX;
    return __builtin_isfinite(real) && __builtin_fabs(real) >= 0x1p63;
}

/* Makes a small int if the number fits in one, and otherwise allocates a wide one. */
SY_INLINE sy_status sy_make_int(sy_runtime *runtime, int64_t integer, sy_value *result) {
    sy_value value = sy_small_int(integer);
    if (SY_UNLIKELY(!sy_is_small_int(value))) {
        sy_wide_int *wide = sy_heap_allocate(&runtime->heap, SY_TYPE_WIDE_INT, sizeof *wide, 0);
        SY_TRY_ALLOCATED(wide);
        wide->integer = integer;
        value = sy_tagged(wide, SY_TAG_OTHER);
    }
    *result = value;
    return SY_OK;
}

/* Makes a length, index or byte as a float in Lox, and as an int in assembly. */
SY_INLINE sy_value sy_small_whole(const sy_runtime *runtime, int64_t whole) {
    return runtime->float_numbers ? sy_ordered_float((double)whole) : sy_small_int(whole);
}
