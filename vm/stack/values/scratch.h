/* Temporary memory for one operation, which frees it before it returns. The first bytes lie on the
 * C stack. More than that counts against the heap limit, so growing it may collect. It does not
 * keep alive any values that are stored in it. */
#pragma once

#include "vm/stack/heap/heap.h"

#define SY_FIRST_SCRATCH_BYTES 512

typedef struct {
    void *memory;
    size_t capacity;
    uint64_t first[SY_FIRST_SCRATCH_BYTES / sizeof(uint64_t)];
} sy_scratch;

SY_INLINE void sy_scratch_start(sy_scratch *scratch) {
    scratch->memory = scratch->first;
    scratch->capacity = sizeof scratch->first;
}

sy_status sy_scratch_grow(sy_heap *heap, sy_scratch *scratch, size_t size);

/* Makes room for `size` bytes in all. The contents stay, but may move. */
SY_INLINE sy_status sy_scratch_reserve(sy_heap *heap, sy_scratch *scratch, size_t size) {
    return SY_LIKELY(size <= scratch->capacity) ? SY_OK : sy_scratch_grow(heap, scratch, size);
}

SY_INLINE void sy_scratch_free(sy_heap *heap, sy_scratch *scratch) {
    if (scratch->memory != scratch->first) {
        sy_heap_free_block(heap, scratch->memory, scratch->capacity);
    }
}
