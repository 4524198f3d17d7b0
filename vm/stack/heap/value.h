/* A program's values, NaN-boxed in eight bytes. A value owns nothing: the heap owns the object that
 * it may point to. These functions keep no state, so any thread may call them.
 *
 *     up to 0xFFF0 0000 0000 0000   a float; the only NaN among them is SY_NAN
 *           0xFFF0 0000 0000 000n   nil, false, true, or the mark of an undefined global
 *           0xFFF1 to 0xFFF7 ...    a 48-bit pointer, tagged with its kind
 *           0xFFF8 and above        an int of 51 bits, added to SY_INT_BIAS
 *
 * Everything but a float is thus a NaN to the processor, so float arithmetic can run first and
 * test only its result. The bias keeps ints in order, and makes a sum that leaves their range
 * stop looking like an int. */
#pragma once

#include "vm/support/base.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "headers and short strings are shifted together");

typedef uint64_t sy_value;

#define SY_NAN ((sy_value)0x7FF8000000000000U)
#define SY_LAST_FLOAT ((sy_value)0xFFF0000000000000U)
#define SY_NIL (SY_LAST_FLOAT + 1)
#define SY_FALSE (SY_LAST_FLOAT + 2)
#define SY_TRUE (SY_LAST_FLOAT + 3)
#define SY_UNDEFINED (SY_LAST_FLOAT + 4) /* never seen by a program */
#define SY_FIRST_INT ((sy_value)0xFFF8000000000000U)
#define SY_INT_BIAS ((sy_value)0xFFFC000000000000U)
#define SY_TAG_SHIFT 48

/* The types that the fast paths test for have a tag of their own. All others share the last one. */
typedef enum {
    SY_TAG_STRING = 0xFFF1,
    SY_TAG_LIST,
    SY_TAG_MAP,
    SY_TAG_CLOSURE,
    SY_TAG_CLASS,
    SY_TAG_INSTANCE,
    SY_TAG_OTHER,
} sy_tag;

SY_INLINE bool sy_is_float(sy_value value) {
    return value <= SY_LAST_FLOAT;
}

SY_INLINE double sy_as_float(sy_value value) {
    double real;
    memcpy(&real, &value, sizeof real);
    return real;
}

/* Like sy_float, for a float that is known not to be a NaN. */
SY_INLINE sy_value sy_ordered_float(double real) {
    sy_value value;
    memcpy(&value, &real, sizeof value);
    return value;
}

SY_INLINE sy_value sy_float(double real) {
    return __builtin_isnan(real) ? SY_NAN : sy_ordered_float(real);
}

SY_INLINE bool sy_is_small_int(sy_value value) {
    return value >= SY_FIRST_INT;
}

SY_INLINE int64_t sy_as_small_int(sy_value value) {
    return (int64_t)(value - SY_INT_BIAS);
}

/* The result passes sy_is_small_int exactly when the int fits. */
SY_INLINE sy_value sy_small_int(int64_t integer) {
    return (sy_value)integer + SY_INT_BIAS;
}

SY_INLINE sy_value sy_bool(bool truth) {
    return SY_FALSE + truth;
}

SY_INLINE bool sy_is_bool(sy_value value) {
    return value - SY_FALSE <= 1;
}

SY_INLINE bool sy_is_falsey(sy_value value) {
    return value - SY_NIL <= 1;
}

SY_INLINE bool sy_has_tag(sy_value value, sy_tag tag) {
    return value >> SY_TAG_SHIFT == tag;
}

SY_INLINE bool sy_is_object(sy_value value) {
    return (value >> SY_TAG_SHIFT) - SY_TAG_STRING <= SY_TAG_OTHER - SY_TAG_STRING;
}

SY_INLINE void *sy_as_pointer(sy_value value) {
    return (void *)(uintptr_t)(value << (64 - SY_TAG_SHIFT) >> (64 - SY_TAG_SHIFT));
}

SY_INLINE sy_value sy_tagged(const void *pointer, sy_tag tag) {
    return (uintptr_t)pointer | (sy_value)tag << SY_TAG_SHIFT;
}
