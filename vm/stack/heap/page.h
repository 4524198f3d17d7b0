/* Pages are the blocks of memory that hold objects. A page is 64 cells of one size, so each of its
 * bitmaps is one word, and sweeping it takes a few bit operations. A large object is a page of one
 * cell. The heap owns its pages, and only the thread that runs the VM touches them. */
#pragma once

#include "vm/stack/heap/object.h"

#if SY_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

#define SY_CELLS_PER_PAGE 64
#define SY_CELL_UNIT 16 /* a size class is a cell's size in these; large objects have class 0 */
#define SY_LARGEST_CELL 512
#define SY_SIZE_CLASS_COUNT (SY_LARGEST_CELL / SY_CELL_UNIT + 1)

typedef struct sy_page {
    uint64_t used;
    uint64_t old;
    uint64_t marked;
    size_t cell_size;
    struct sy_page *next;           /* in the heap's young or old pages */
    struct sy_page **link;          /* the pointer that leads here in that list */
    struct sy_page *next_available; /* in its size class */
    bool is_available;
    _Alignas(SY_CELL_UNIT) char cells[];
} sy_page;

SY_INLINE bool sy_page_is_large(const sy_page *page) {
    return page->cell_size > SY_LARGEST_CELL;
}

SY_INLINE size_t sy_page_bytes(size_t cell_size) {
    return sizeof(sy_page) + cell_size * (cell_size > SY_LARGEST_CELL ? 1 : SY_CELLS_PER_PAGE);
}

SY_INLINE sy_page *sy_page_of(const sy_object *object) {
    size_t offset = (size_t)object->size_class * object->cell * SY_CELL_UNIT;
    return (sy_page *)((char *)object - offset - offsetof(sy_page, cells));
}

SY_INLINE uint64_t sy_cell_bit(const sy_object *object) {
    return (uint64_t)1 << object->cell;
}

SY_INLINE sy_object *sy_page_first_cell(sy_page *page, uint64_t cells) {
    return (sy_object *)(page->cells + (size_t)__builtin_ctzll(cells) * page->cell_size);
}

SY_INLINE size_t sy_count_cells(uint64_t cells) {
    return cells == 0 ? 0 : cells == UINT64_MAX ? 64 : (size_t)__builtin_popcountll(cells);
}

SY_INLINE void sy_page_link(sy_page **list, sy_page *page) {
    page->next = *list;
    page->link = list;
    if (page->next != NULL) {
        page->next->link = &page->next;
    }
    *list = page;
}

SY_INLINE void sy_page_unlink(sy_page *page) {
    *page->link = page->next;
    if (page->next != NULL) {
        page->next->link = page->link;
    }
}

/* Lets AddressSanitizer catch the use of a free cell. */
SY_INLINE void sy_page_poison(sy_page *page, uint64_t cells, bool poisoned) {
#if SY_ADDRESS_SANITIZER
    for (; cells != 0; cells &= cells - 1) {
        (poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(
            sy_page_first_cell(page, cells), page->cell_size);
    }
#else
    (void)page, (void)cells, (void)poisoned;
#endif
}
