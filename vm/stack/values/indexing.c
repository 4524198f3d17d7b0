/* Reads and writes the items of containers and strings, and reads their lengths. */

#include "vm/stack/values/describe.h"
#include "vm/stack/values/list.h"
#include "vm/stack/values/map.h"
#include "vm/stack/values/numbers.h"
#include "vm/stack/values/operators.h"
#include "vm/stack/values/string.h"
#include "vm/stack/values/vector.h"

static sy_status refuse_container(sy_runtime *runtime, sy_value container) {
    if (sy_is_stack(container)) {
        return sy_fail(runtime, "Can't index a stack; use push, pop or peek.");
    }
    return sy_fail(runtime, "Can only index a list, vector, string or map, but got %s.",
                   sy_describe(runtime, container).text);
}

static sy_status refuse_index(sy_runtime *runtime, sy_value container, sy_value index) {
    int64_t whole;
    if (!sy_as_clamped_whole(index, &whole)) {
        return sy_fail(runtime, "An index must be a whole number, but got %s.",
                       sy_describe(runtime, index).text);
    }
    return sy_fail(runtime, "Index %s is out of range for a %s of length %u.",
                   sy_describe(runtime, index).text, sy_type_name(runtime, container),
                   sy_as_object(container)->count);
}

/* Checks that the container is a list, string or vector, and that the index is within it. */
SY_INLINE sy_status find_position(sy_runtime *runtime, sy_value container, sy_value index,
                                  int64_t *position) {
    if (!sy_is_list(container) && !sy_is_string(container) && !sy_is_vector(container)) {
        return refuse_container(runtime, container);
    }
    if (!sy_as_whole(index, position) || (uint64_t)*position >= sy_as_object(container)->count) {
        return refuse_index(runtime, container, index);
    }
    return SY_OK;
}

sy_status sy_get_index(sy_runtime *runtime, sy_value container, sy_value index, sy_value *result) {
    if (sy_is_map(container)) {
        SY_TRY(sy_map_admit_key(runtime, index));
        const sy_value *found = sy_map_find(&runtime->heap, sy_as_pointer(container), index);
        *result = found == NULL ? SY_NIL : *found;
        return SY_OK;
    }
    int64_t position = 0;
    SY_TRY(find_position(runtime, container, index, &position));
    if (sy_is_string(container)) {
        return sy_string_of_byte(runtime, (uint8_t)sy_string_text(container).bytes[position],
                                 result);
    }
    *result = sy_is_list(container)
                  ? ((const sy_list *)sy_as_pointer(container))->items[position]
                  : sy_float(((const sy_vector *)sy_as_pointer(container))->items[position]);
    return SY_OK;
}

sy_status sy_set_index(sy_runtime *runtime, sy_value container, sy_value index, sy_value value) {
    if (sy_is_map(container)) {
        SY_TRY(sy_map_admit_key(runtime, index));
        return sy_map_set(runtime, sy_as_pointer(container), index, value);
    }
    if (sy_is_string(container)) {
        return sy_fail(runtime, "Can't assign to a string's index, since strings never change.");
    }
    int64_t position = 0;
    SY_TRY(find_position(runtime, container, index, &position));
    if (sy_is_list(container)) {
        sy_container_set(&runtime->heap, sy_as_pointer(container), (uint32_t)position, value);
    } else if (sy_is_number(value)) {
        ((sy_vector *)sy_as_pointer(container))->items[position] = sy_number_as_float(value);
    } else {
        return sy_vector_refuse_item(runtime, value);
    }
    return SY_OK;
}

bool sy_length(const sy_runtime *runtime, sy_value value, sy_value *result) {
    if (sy_is_map(value)) {
        *result = sy_small_whole(runtime, ((const sy_map *)sy_as_pointer(value))->key_count);
    } else if (sy_is_string(value) || sy_is_list_or_stack(value) || sy_is_vector(value)) {
        *result = sy_small_whole(runtime, sy_as_object(value)->count);
    } else {
        return false;
    }
    return true;
}
