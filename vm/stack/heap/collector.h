/* The parts of the collector, as they see each other and the VM's roots. */
#ifndef SY_STACK_HEAP_COLLECTOR_H
#define SY_STACK_HEAP_COLLECTOR_H

#include "vm/stack/heap/heap.h"

/* These are for the mark_roots callback. A null object is passed over. The first adds nothing to
 * the heap's count of work, which is then up to its caller. */
void sy_mark_value(sy_heap *heap, sy_value value);
void sy_mark_values(sy_heap *heap, const sy_value *values, size_t count);
void sy_mark_object(sy_heap *heap, void *object);

/* For the clear_weak_roots callback: whether this collection is about to free the value. */
bool sy_is_garbage(const sy_heap *heap, sy_value value);

/* Marks all that is reachable, and returns the work that the next minor collection may repeat. */
uint64_t sy_mark(sy_heap *heap, bool major);
void sy_sweep(sy_heap *heap, bool major);

/* Collects as the nursery and the limit demand. False if `size` more bytes do not fit. */
bool sy_heap_make_room(sy_heap *heap, size_t size);
void sy_heap_collect(sy_heap *heap, bool major);

/* Gives back the cells that were reserved and not used, which makes the totals exact. */
void sy_heap_settle(sy_heap *heap);

/* Frees at least that many bytes of them, or all. */
void sy_heap_free_spent_pages(sy_heap *heap, size_t bytes);

/* Lists a page that has free cells, unless it is listed already. */
SY_INLINE void sy_size_class_offer(sy_size_class *size_class, sy_page *page) {
    if (!page->is_available) {
        page->is_available = true;
        page->next_available = size_class->available;
        size_class->available = page;
    }
}

/* What is wrong with a settled heap, or NULL. */
const char *sy_heap_check(const sy_heap *heap);

#endif
