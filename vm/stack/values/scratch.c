#include "vm/stack/values/scratch.h"

/* Past this size, smaller steps let an operation use more of what the heap has left. */
enum { DOUBLING_BYTES = 1 << 20 };

sy_status sy_scratch_grow(sy_heap *heap, sy_scratch *scratch, size_t size) {
    size_t step = scratch->capacity < DOUBLING_BYTES ? scratch->capacity : scratch->capacity / 4;
    size_t capacity =
        SY_MAX(size, scratch->capacity + sy_heap_growth_step(heap, scratch->capacity, step, 1));
    bool is_first = scratch->memory == scratch->first;
    void *memory = sy_heap_grow_block(heap, is_first ? NULL : scratch->memory,
                                      is_first ? 0 : scratch->capacity, capacity);
    if (memory == NULL) {
        return SY_HEAP_LIMIT;
    }
    if (is_first) {
        memcpy(memory, scratch->first, sizeof scratch->first);
    }
    scratch->memory = memory;
    scratch->capacity = capacity;
    return SY_OK;
}
