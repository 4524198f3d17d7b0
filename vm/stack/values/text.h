/* Turns values into text, for print, str() and join(). See runtime.h for ownership and threads. */
#pragma once

#include "vm/stack/values/numbers.h"
#include "vm/stack/values/scratch.h"
#include "vm/support/number.h"

/* Whether the value is nil, a bool or a number. */
SY_INLINE bool sy_is_scalar(sy_value value) {
    return !sy_is_object(value) || sy_is_int(value);
}

size_t sy_format_scalar(sy_value value, char text[SY_NUMBER_TEXT_BYTES]);

/* These return the cost of formatting a scalar, and of formatting a float with fixed decimals into
 * `length` bytes. */
uint64_t sy_scalar_text_cost(sy_value value);
uint64_t sy_fixed_text_cost(double value, int decimals, size_t length);

/* Text that is being built. It charges as it grows, so that the instruction limit can stop a huge
 * value part of the way through. Until the text is SY_BYTES_PER_CHARGE long, the cost only adds up
 * in `owed`. */
typedef struct {
    sy_runtime *runtime;
    size_t length;
    size_t limit;         /* bytes past it are dropped, with SY_OUTPUT_LIMIT */
    uint32_t longest_map; /* a map with more keys is written as {...} */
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

/* Frees the builder. If `status`, that of adding the text, is SY_OK, it first pays what is still
 * owed and makes the string. A text that passed the builder's limit gives SY_HEAP_LIMIT. */
sy_status sy_text_finish(sy_text_builder *builder, sy_status status, sy_value *result);
