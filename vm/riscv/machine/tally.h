/* How often each instruction has run, for a profile. One run owns a tally. */
#pragma once

#include "vm/riscv/image/executable.h"

enum { SY_TALLY_PAGE_BYTES = 256 };

typedef struct {
    uint64_t runs;
    uint64_t surcharges;
    uint64_t not_taken; /* kept only for a branch that goes backwards */
} sy_instruction_tally;

/* The code is cut into pages, and a page is allocated when its first instruction is counted. */
typedef struct {
    uint64_t start;
    size_t page_count;
    bool failed; /* memory ran out, so some counts were dropped */
    sy_instruction_tally dropped;
    sy_instruction_tally *pages[];
} sy_code_tally;

/* Returns NULL when memory ran out. */
sy_code_tally *sy_code_tally_create(const sy_executable *executable);
void sy_code_tally_free(sy_code_tally *tally);

/* The counts of the instruction at an address within the code. */
sy_instruction_tally *sy_code_tally_at(sy_code_tally *tally, uint64_t address);

/* Moves *address on to the first instruction from there that has run, and returns its counts.
 * Returns NULL if there is none. */
const sy_instruction_tally *sy_code_tally_next(const sy_code_tally *tally, uint64_t *address);
