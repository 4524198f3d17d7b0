/* Sweeping works on pages' bitmaps, and never reads an object. */
#include "vm/stack/heap/collector.h"

static void free_cells(sy_heap *heap, sy_page *page, uint64_t dead) {
    size_t count = sy_count_cells(dead);
    heap->report.freed_objects += count;
    heap->report.freed_bytes += count * page->cell_size;
    page->used &= ~dead;
    page->old &= ~dead;
    sy_page_poison(page, dead, true);
}

static void link_swept_page(sy_heap *heap, sy_page *page) {
    sy_page_link(page->used == page->old ? &heap->old_pages : &heap->young_pages, page);
    if (!sy_page_is_large(page) && page->used != UINT64_MAX) {
        sy_size_class_add_page(&heap->size_classes[page->cell_size / SY_CELL_UNIT], page);
    }
}

/* Minor collections keep empty pages, since the nursery is about to fill them again. */
static void sweep_pages(sy_heap *heap, sy_page *page, bool major) {
    for (sy_page *next; page != NULL; page = next) {
        next = page->next;
        free_cells(heap, page, page->used & ~page->marked & ~(major ? 0 : page->old));
        heap->young_bytes += sy_count_cells(page->used & ~page->old) * page->cell_size;
        page->marked = 0;
        page->is_available &= !major;
        if (page->used == 0 && (major || sy_page_is_large(page))) {
            heap->page_bytes -= sy_page_bytes(page->cell_size);
            page->next = heap->emptied_pages;
            heap->emptied_pages = page;
        } else {
            link_swept_page(heap, page);
        }
    }
}

void sy_sweep(sy_heap *heap, bool major) {
    sy_heap_free_emptied_pages(heap, SIZE_MAX);
    sy_page *young_pages = heap->young_pages;
    heap->young_pages = NULL;
    heap->young_bytes = 0;
    if (major) {
        sy_page *old_pages = heap->old_pages;
        heap->old_pages = NULL;
        for (size_t index = 0; index < SY_SIZE_CLASS_COUNT; index++) {
            heap->size_classes[index].available = NULL;
        }
        sweep_pages(heap, old_pages, true);
    }
    sweep_pages(heap, young_pages, major);
    heap->old_bytes = heap->report.allocated_bytes - heap->report.freed_bytes - heap->young_bytes;
}
