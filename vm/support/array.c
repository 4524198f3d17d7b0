#include "vm/support/array.h"

enum { FIRST_CAPACITY = 16 };

bool sy_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t grown = SY_MAX(*capacity * 2, (size_t)FIRST_CAPACITY);
    grown = SY_MAX(grown, needed);
    void *array;
    memcpy(&array, items, sizeof array);
    array = reallocarray(array, grown, item_size);
    if (array == NULL) {
        return false;
    }
    memcpy(items, &array, sizeof array);
    *capacity = grown;
    return true;
}
