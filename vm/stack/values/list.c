#include "vm/stack/values/list.h"

/* Doubling is quickest; past this size, smaller steps leave less of a list unused. */
enum { DOUBLING_CAPACITY = 1 << 18, SMALLEST_ARRAY_CAPACITY = 7 };

static size_t array_size(size_t capacity) {
    return sizeof(sy_value_array) + capacity * sizeof(sy_value);
}

/* The value array comes first, so that the list is the newest object and needs no barrier. */
static sy_status make_with_array(sy_runtime *runtime, sy_type type, size_t capacity,
                                 sy_list **list) {
    sy_heap *heap = &runtime->heap;
    SY_TRY(sy_check_size(runtime, capacity, sizeof(sy_value)));
    sy_value_array *array = sy_heap_allocate(heap, SY_TYPE_VALUE_ARRAY, array_size(capacity), 0);
    SY_TRY_ALLOCATED(array);
    sy_value rooted = sy_tagged(array, SY_TAG_OTHER);
    sy_heap_protect(heap, &rooted);
    *list = sy_heap_allocate(heap, type, sizeof **list, 0);
    sy_heap_unprotect(heap, 1);
    SY_TRY_ALLOCATED(*list);
    sy_container_start(*list, capacity);
    (*list)->items = array->values;
    return SY_OK;
}

sy_status sy_list_make(sy_runtime *runtime, sy_type type, size_t capacity, sy_list **list) {
    if (capacity > SY_MOST_FIRST_ITEMS) {
        return make_with_array(runtime, type, capacity, list);
    }
    capacity = capacity == 0 ? SY_EMPTY_LIST_CAPACITY : capacity;
    *list = sy_heap_allocate(&runtime->heap, type, sizeof **list + capacity * sizeof(sy_value), 0);
    SY_TRY_ALLOCATED(*list);
    sy_container_start(*list, capacity);
    return SY_OK;
}

sy_status sy_list_make_from(sy_runtime *runtime, sy_type type, const sy_value *items, size_t count,
                            sy_value *result) {
    sy_list *list;
    SY_TRY(sy_list_make(runtime, type, count, &list));
    memcpy(list->items, items, count * sizeof *items);
    list->object.count = (uint32_t)count;
    *result = sy_object_value(list);
    return SY_OK;
}

static sy_value_array *larger_array(sy_heap *heap, sy_list *list, size_t capacity) {
    if (list->items != list->first_items && array_size(list->capacity) > SY_LARGEST_CELL) {
        return sy_heap_grow_value_array(heap, sy_value_array_of(list->items), array_size(capacity));
    }
    sy_value_array *array = sy_heap_allocate(heap, SY_TYPE_VALUE_ARRAY, array_size(capacity), 0);
    if (array != NULL) {
        memcpy(array->values, list->items, list->object.count * sizeof(sy_value));
    }
    return array;
}

sy_status sy_list_grow(sy_runtime *runtime, sy_list *list) {
    size_t capacity = list->capacity;
    size_t wanted = capacity < DOUBLING_CAPACITY ? capacity + 1 : capacity / 4;
    capacity += sy_heap_growth_step(&runtime->heap, capacity, wanted, sizeof(sy_value));
    capacity = SY_MAX(capacity, (size_t)SMALLEST_ARRAY_CAPACITY);
    SY_TRY(sy_check_size(runtime, capacity, sizeof(sy_value)));
    sy_value_array *array = larger_array(&runtime->heap, list, capacity);
    SY_TRY_ALLOCATED(array);
    list->items = array->values;
    list->capacity = (uint32_t)capacity;
    sy_heap_barrier(&runtime->heap, &list->object, sy_tagged(array, SY_TAG_OTHER));
    return SY_OK;
}
