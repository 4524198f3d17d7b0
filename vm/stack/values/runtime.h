/* What every operation on values needs: the heap, the count, and a place for an error.
 *
 * Throughout this folder, a function that returns a status may collect. Its operands must be
 * rooted by the caller, which registers and builtins' arguments already are, and it writes its
 * result last. It checks its operands, then the size of its result, then charges, then works. */
#ifndef SY_STACK_VALUES_RUNTIME_H
#define SY_STACK_VALUES_RUNTIME_H

#include "vm/stack/heap/heap.h"
#include "vm/stack/values/surcharges.h"
#include "vm/support/errors.h"

/* The most bytes in a string, and items in a container. */
#define SY_MAXIMUM_LENGTH ((size_t)INT32_MAX)

typedef struct {
    sy_heap heap;
    sy_meter meter;
    bool float_numbers; /* the running module's flag; it also chooses Lox's error messages */
    uint32_t last_shape_id;
    sy_string *byte_strings[256]; /* one-byte strings, kept once they are made */
    char message[SY_MAXIMUM_MESSAGE_BYTES];
} sy_runtime;

/* Records a runtime error's message, and returns SY_RUNTIME_ERROR. */
sy_status sy_fail(sy_runtime *runtime, const char *format, ...) SY_PRINTF(2) __attribute__((cold));

SY_INLINE sy_status sy_charge(sy_runtime *runtime, uint64_t instructions) {
    return sy_meter_charge(&runtime->meter, instructions);
}

SY_INLINE sy_status sy_charge_bytes(sy_runtime *runtime, uint64_t bytes) {
    return sy_charge(runtime, bytes / SY_BYTES_PER_CHARGE);
}

SY_INLINE sy_status sy_charge_items(sy_runtime *runtime, uint64_t items) {
    return sy_charge(runtime, items / SY_ITEMS_PER_CHARGE);
}

/* For items that are dearer than copying: `rate` for each full group of them. */
SY_INLINE sy_status sy_charge_items_at(sy_runtime *runtime, uint64_t items, uint64_t rate) {
    return sy_charge(runtime, items / SY_ITEMS_PER_CHARGE * rate);
}

/* Adds to a running count of items, and charges for the groups that this completes. */
SY_INLINE sy_status sy_charge_more_items(sy_runtime *runtime, uint64_t *items, uint64_t more,
                                         uint64_t rate) {
    uint64_t unpaid = *items % SY_ITEMS_PER_CHARGE + more;
    *items += more;
    return sy_charge_items_at(runtime, unpaid, rate);
}

/* Refuses a result that could never fit, before it is charged for: an absurd size is always
 * SY_HEAP_LIMIT, whatever is left of the instruction limit. */
SY_INLINE sy_status sy_check_size(const sy_runtime *runtime, uint64_t count, size_t item_size) {
    bool fits = count <= SY_MAXIMUM_LENGTH && count * item_size <= runtime->heap.limit;
    return fits ? SY_OK : SY_HEAP_LIMIT;
}

/* "nil", "bool", "int", "float" ("number" with float_numbers), "string", "list", "stack",
 * "vector", "map", "function", "class" or "instance". */
const char *sy_type_name(const sy_runtime *runtime, sy_value value);

#endif
