/* The heap checker, which stress mode runs before every collection. */
#include "vm/stack/heap/children.h"
#include "vm/stack/heap/collector.h"

typedef struct {
    const char *fault;
    size_t young_bytes;
    size_t old_bytes;
    size_t remembered_count;
} heap_check_state;

static bool check_child(void *context, sy_object *child) {
    if ((sy_page_of(child)->used & sy_cell_bit(child)) == 0) {
        ((heap_check_state *)context)->fault = "an old object refers to a free cell";
    }
    return !sy_is_old(child);
}

static void check_items(heap_check_state *found, const sy_container *container) {
    bool remembered = container->object.age == SY_AGE_REMEMBERED;
    for (uint32_t index = 0; index < container->object.count; index++) {
        bool dirty = remembered && index >= container->dirty_from && index < container->dirty_to;
        if (sy_visit_value(check_child, found, container->items[index]) && !dirty) {
            found->fault = "a young item lies outside its old container's dirty range";
        }
    }
}

static void check_old_object(heap_check_state *found, sy_object *object) {
    bool remembered = object->age == SY_AGE_REMEMBERED;
    found->remembered_count += remembered;
    if (sy_visit_children(check_child, found, object) && !remembered) {
        found->fault = "an old object refers to a young one, and is not remembered";
    }
    if (sy_is_container(object)) {
        check_items(found, (sy_container *)object);
    }
}

static void check_page(heap_check_state *found, sy_page *page) {
    found->young_bytes += sy_count_cells(page->used & ~page->old) * page->cell_size;
    found->old_bytes += sy_count_cells(page->old) * page->cell_size;
    for (uint64_t cells = page->used; cells != 0; cells &= cells - 1) {
        sy_object *object = sy_page_first_cell(page, cells);
        bool old = (page->old & sy_cell_bit(object)) != 0;
        if (sy_page_of(object) != page || sy_is_old(object) != old) {
            found->fault = "an object's header disagrees with its page";
        } else if (old) {
            check_old_object(found, object);
        }
    }
}

const char *sy_heap_check(const sy_heap *heap) {
    heap_check_state found = {0};
    for (sy_page *page = heap->old_pages; page != NULL; page = page->next) {
        check_page(&found, page);
    }
    if (found.young_bytes != 0) {
        return "a young object lies where minor collections do not sweep";
    }
    for (sy_page *page = heap->young_pages; page != NULL; page = page->next) {
        check_page(&found, page);
    }
    if (found.young_bytes != heap->young_bytes || found.old_bytes != heap->old_bytes) {
        return "the byte totals disagree with the pages";
    }
    if (found.fault == NULL && found.remembered_count != heap->remembered.count) {
        return "the remembered set disagrees with the objects";
    }
    return found.fault;
}
