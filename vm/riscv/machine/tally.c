#include "vm/riscv/machine/tally.h"

#include <stdlib.h>

sy_code_tally *sy_code_tally_create(const sy_executable *executable) {
    uint64_t start = sy_page_floor(executable->code_start);
    size_t page_count = (executable->code_end - start) / SY_TALLY_PAGE_BYTES + 1;
    sy_code_tally *tally = calloc(1, sizeof *tally + page_count * sizeof(void *));
    if (tally != NULL) {
        tally->start = start;
        tally->page_count = page_count;
    }
    return tally;
}

void sy_code_tally_free(sy_code_tally *tally) {
    for (size_t page = 0; tally != NULL && page < tally->page_count; page++) {
        free(tally->pages[page]);
    }
    free(tally);
}

sy_instruction_tally *sy_code_tally_at(sy_code_tally *tally, uint64_t address) {
    uint64_t offset = address - tally->start;
    sy_instruction_tally **page = &tally->pages[offset / SY_TALLY_PAGE_BYTES];
    if (*page == NULL) {
        *page = calloc(SY_TALLY_PAGE_BYTES / 2, sizeof **page);
    }
    if (*page == NULL) {
        tally->failed = true;
        return &tally->dropped;
    }
    return &(*page)[offset % SY_TALLY_PAGE_BYTES / 2];
}

const sy_instruction_tally *sy_code_tally_next(const sy_code_tally *tally, uint64_t *address) {
    uint64_t offset = SY_MAX(*address, tally->start) - tally->start;
    while (offset / SY_TALLY_PAGE_BYTES < tally->page_count) {
        const sy_instruction_tally *page = tally->pages[offset / SY_TALLY_PAGE_BYTES];
        size_t within = offset % SY_TALLY_PAGE_BYTES;
        if (page != NULL && page[within / 2].runs > 0) {
            *address = tally->start + offset;
            return &page[within / 2];
        }
        offset += page == NULL ? SY_TALLY_PAGE_BYTES - within : 2;
    }
    return NULL;
}
