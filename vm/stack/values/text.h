/* Values as text, for printing, str() and join(). */
#ifndef SY_STACK_VALUES_TEXT_H
#define SY_STACK_VALUES_TEXT_H

#include "vm/stack/values/numbers.h"
#include "vm/stack/values/scratch.h"
#include "vm/support/number.h"

/* nil, a bool or a number. */
SY_INLINE bool sy_is_scalar(sy_value value) {
    return !sy_is_object(value) || sy_is_int(value);
}

size_t sy_format_scalar(sy_value value, char text[SY_NUMBER_TEXT_BYTES]);

/* What it costs to format a scalar, and a float that took `length` bytes with fixed decimals. */
uint64_t sy_scalar_text_cost(sy_value value);
uint64_t sy_fixed_text_cost(double value, int decimals, size_t length);

/* Text under construction. It charges as it grows, so that no value is too large to give up on,
 * but nothing until it is SY_BYTES_PER_CHARGE long; till then the cost waits in `owed`. */
typedef struct {
    sy_runtime *runtime;
    size_t length;
    size_t limit;         /* bytes past it are dropped, with SY_OUTPUT_LIMIT */
    uint32_t longest_map; /* one with more keys is written as if it were already open */
    uint64_t owed;
    sy_scratch bytes;
} sy_text_builder;

void sy_text_start(sy_text_builder *builder, sy_runtime *runtime, size_t limit);
void sy_text_free(sy_text_builder *builder);

/* The text may lie inside a rooted string. */
sy_status sy_text_add(sy_text_builder *builder, sy_text text);
sy_status sy_text_add_value(sy_text_builder *builder, sy_value value);

SY_INLINE sy_text sy_text_so_far(const sy_text_builder *builder) {
    return (sy_text){builder->bytes.memory, builder->length};
}

/* Pays what is still owed, and makes the string. */
sy_status sy_text_finish(sy_text_builder *builder, sy_value *result);

#endif
