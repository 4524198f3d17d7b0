/* Tricolour marking. White cells have no mark bit, grey ones have it and wait in the work list,
 * and black ones have it and were traced. An object ages, and is promoted, as it turns grey.
 *
 * The order of the roots depends on how the code was lowered, so nothing that is counted here may
 * depend on the order in which objects are reached. */
#include "vm/stack/heap/children.h"
#include "vm/stack/heap/collector.h"
#include "vm/support/array.h"

enum {
    /* Tracing an object costs about as much as scanning this many values. */
    OBJECT_WORK = 4,
    /* Copying a long list costs a fraction of an instruction for each reference, yet marking it may
     * miss the cache at every one. So each counts this many times towards the next nursery's
     * size. */
    COPIED_REFERENCE_WEIGHT = 2,
    LONG_LIST_ITEMS = 64,
    PREFETCH_DISTANCE = 8,
};

SY_INLINE void append(sy_heap *heap, sy_object_list *list, sy_object *object) {
    if (SY_UNLIKELY(!SY_ARRAY_APPEND(list->items, list->count, list->capacity, object))) {
        heap->host_exhausted = true;
    }
}

void sy_heap_remember(sy_heap *heap, sy_object *holder) {
    holder->age = SY_AGE_REMEMBERED;
    append(heap, &heap->remembered, holder);
}

void sy_heap_remember_items(sy_heap *heap, sy_container *container, uint32_t from, uint32_t to) {
    if (container->object.age == SY_AGE_OLD) {
        sy_heap_remember(heap, &container->object);
    }
    if (from < to) {
        sy_widen_dirty_range(container, from, to);
    }
}

SY_INLINE void grow_older(sy_heap *heap, sy_page *page, sy_object *object) {
    if (++object->age >= heap->options.promote_age) {
        object->age = SY_AGE_OLD;
        page->old |= sy_cell_bit(object);
        heap->report.promoted_objects++;
    }
}

SY_INLINE bool shade(void *context, sy_object *object) {
    sy_heap *heap = context;
    bool was_old = sy_is_old(object);
    if (was_old && !heap->marking_old) {
        return false;
    }
    sy_page *page = sy_page_of(object);
    if ((page->marked & sy_cell_bit(object)) == 0) {
        page->marked |= sy_cell_bit(object);
        if (!was_old) {
            grow_older(heap, page, object);
        }
        if (object->type >= SY_TYPE_SHORT_STRING) {
            append(heap, &heap->grey, object);
        }
    }
    return !sy_is_old(object);
}

/* Shades the items in [from, to), and narrows the container's dirty range to those that are still
 * young. Returns whether there are any. */
static bool shade_items(sy_heap *heap, sy_container *container, uint32_t from, uint32_t to) {
    sy_clear_dirty_range(container);
    const sy_value *items = container->items;
    uint64_t references = 0;
    for (uint32_t index = from; index < to; index++) {
        if (sy_is_object(items[index])) {
            references++;
            sy_prefetch_ahead(items + index, to - index);
            if (shade(heap, sy_as_object(items[index]))) {
                sy_widen_dirty_range(container, index, index + 1);
            }
        }
    }
    heap->item_references = references;
    return container->dirty_to != 0;
}

/* Shades the object's children, remembers it if it needs that, and returns the work done. */
SY_INLINE uint64_t trace(sy_heap *heap, sy_object *object, bool dirty_items_only) {
    uint64_t work = OBJECT_WORK;
    bool has_young_child = sy_visit_children(shade, heap, object);
    if (object->type == SY_TYPE_INSTANCE) {
        work += ((sy_instance *)object)->shape->object.count;
    } else if (sy_is_container(object)) {
        sy_container *container = (sy_container *)object;
        uint32_t to = dirty_items_only ? SY_MIN(container->dirty_to, object->count) : object->count;
        uint32_t from = dirty_items_only ? SY_MIN(container->dirty_from, to) : 0;
        has_young_child |= shade_items(heap, container, from, to);
        work += to - from;
    } else if (object->type == SY_TYPE_SHORT_STRING) {
        sy_intern_table *table = sy_is_old(object) ? &heap->old_strings : &heap->young_strings;
        heap->host_exhausted |= !sy_intern_add(table, (sy_string *)object);
    } else if (object->type == SY_TYPE_CLOSURE) {
        work += object->count;
    }
    if (has_young_child && sy_is_old(object)) {
        sy_heap_remember(heap, object);
    }
    return work;
}

/* Empties the remembered set, and traces its objects in a minor collection. An object that still
 * refers to a young one is added again, at an index that the loop has already passed. */
static void trace_remembered(sy_heap *heap, bool major) {
    size_t count = heap->remembered.count;
    heap->remembered.count = 0;
    for (size_t index = 0; index < count; index++) {
        sy_object *object = heap->remembered.items[index];
        object->age = SY_AGE_OLD;
        if (!major) {
            heap->work += trace(heap, object, true);
        }
    }
}

/* Traces objects until none is grey. Returns the part of the work on young objects that the cost of
 * allocating them does not cover. */
static uint64_t drain_grey(sy_heap *heap) {
    uint64_t work = 0;
    uint64_t young_work = 0;
    uint64_t references = 0;
    while (heap->grey.count > 0) {
        size_t waiting = --heap->grey.count;
        sy_object *object = heap->grey.items[waiting];
        if (waiting >= PREFETCH_DISTANCE) {
            __builtin_prefetch(heap->grey.items[waiting - PREFETCH_DISTANCE]);
        }
        uint64_t object_work = trace(heap, object, false);
        work += object_work;
        young_work += sy_is_old(object) ? 0 : object_work;
        if (SY_UNLIKELY(object_work > LONG_LIST_ITEMS) && sy_is_container(object) &&
            !(heap->marking_old && sy_is_old(object))) {
            references += heap->item_references;
        }
    }
    heap->work += work;
    /* The cost of allocating an object covers tracing it twice before it is promoted, no more. */
    return references * COPIED_REFERENCE_WEIGHT +
           (heap->options.promote_age > 2 ? young_work / 4 : 0);
}

void sy_mark_value(sy_heap *heap, sy_value value) {
    sy_visit_value(shade, heap, value);
}

void sy_mark_values(sy_heap *heap, const sy_value *values, size_t count) {
    heap->work += count;
    for (size_t index = 0; index < count; index++) {
        sy_mark_value(heap, values[index]);
    }
}

void sy_mark_object(sy_heap *heap, void *object) {
    heap->work++;
    sy_visit_pointer(shade, heap, object);
}

bool sy_is_garbage(const sy_heap *heap, sy_value value) {
    const sy_object *object = sy_as_object(value);
    return sy_is_object(value) && (heap->marking_old || !sy_is_old(object)) &&
           (sy_page_of(object)->marked & sy_cell_bit(object)) == 0;
}

uint64_t sy_mark(sy_heap *heap, bool major) {
    heap->marking_old = major;
    heap->work = 0;
    sy_intern_clear(&heap->young_strings);
    if (major) {
        sy_intern_clear(&heap->old_strings);
    }
    trace_remembered(heap, major);
    heap->mark_roots(heap);
    for (size_t index = 0; index < heap->protected_count; index++) {
        sy_mark_values(heap, heap->protected_values[index], 1);
    }
    uint64_t root_work = heap->work;
    return root_work + drain_grey(heap);
}
