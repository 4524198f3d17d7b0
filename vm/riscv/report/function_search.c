/* Finds functions that have no symbol to mark them, from the calls and pointers that lead to them.
 */
#include <stdlib.h>
#include <string.h>

#include "vm/riscv/report/symbol_list.h"

enum { MOST_SEARCHED_BYTES = 8 << 20 };

uint64_t sy_paired_address(const sy_riscv_instruction *before, const sy_riscv_instruction *decoded,
                           uint64_t address) {
    bool is_relative = before->opcode == SY_RISCV_AUIPC;
    if ((!is_relative && before->opcode != SY_RISCV_LUI) || before->rd != decoded->rs1 ||
        (decoded->opcode != SY_RISCV_JALR && decoded->opcode != SY_RISCV_ADDI)) {
        return 0;
    }
    return (is_relative ? address - before->length : 0) + (uint64_t)before->immediate +
           (uint64_t)decoded->immediate;
}

enum { IS_START = 1, IS_INSIDE_FUNCTION };

/* NULL if the address is not in the code that is searched. */
static uint8_t *mark_at(const sy_symbol_list *list, uint64_t address) {
    uint64_t offset = address - list->code.start;
    return sy_symbol_list_covers(list, address) && offset < MOST_SEARCHED_BYTES
               ? &list->marks[offset / 2]
               : NULL;
}

static void add_start(sy_symbol_list *list, uint64_t address) {
    uint8_t *mark = mark_at(list, address);
    if (mark != NULL && *mark == 0) {
        *mark = IS_START;
        sy_symbol_list_add(list,
                           (sy_code_symbol){.range = {address, address}, .is_function = true});
    }
}

/* A compiler's branches stay within a function, so none starts between a branch and its target. */
static void mark_branches(sy_symbol_list *list) {
    sy_riscv_instruction decoded;
    for (uint64_t address = list->code.start; mark_at(list, address) != NULL;
         address += decoded.length) {
        decoded = sy_decode_at(list->executable, address);
        uint64_t target = address + (uint64_t)decoded.immediate;
        if (sy_riscv_definition_of(&decoded)->action == SY_RISCV_DO_BRANCH &&
            mark_at(list, target) != NULL) {
            memset(mark_at(list, SY_MIN(address, target)) + 1, IS_INSIDE_FUNCTION,
                   (size_t)abs(decoded.immediate) / 2);
        }
    }
}

typedef enum { CALLED, CALLED_OR_POINTED_TO, JUMPED_TO_FROM_OUTSIDE } start_evidence;

static void search_code(sy_symbol_list *list, sy_address_range range, start_evidence evidence) {
    sy_riscv_instruction before = {.opcode = SY_RISCV_ILLEGAL};
    range.end = SY_MIN(range.end, list->code.start + MOST_SEARCHED_BYTES);
    for (uint64_t address = range.start; address < range.end; address += before.length) {
        sy_riscv_instruction decoded = sy_decode_at(list->executable, address);
        bool is_direct = decoded.opcode == SY_RISCV_JAL;
        uint64_t target = is_direct ? address + (uint64_t)decoded.immediate
                                    : sy_paired_address(&before, &decoded, address);
        if (sy_riscv_is_call(&decoded) || (evidence == CALLED_OR_POINTED_TO && !is_direct) ||
            (evidence == JUMPED_TO_FROM_OUTSIDE && !sy_range_holds(range, target))) {
            add_start(list, target);
        }
        before = decoded;
    }
}

/* A function ends with a jump, or with a call that never returns. Padding may follow. */
static bool follows_end_of_function(const sy_executable *executable, uint64_t address) {
    for (unsigned length = 2; length <= 4; length += 2) {
        sy_riscv_instruction last = sy_decode_at(executable, address - length);
        bool is_padding = last.opcode == SY_RISCV_ADDI && last.rd == SY_RISCV_DISCARD;
        bool ends = last.opcode == SY_RISCV_JAL || last.opcode == SY_RISCV_JALR ||
                    last.opcode == SY_RISCV_EBREAK;
        if (last.length == length && (is_padding || ends)) {
            return true;
        }
    }
    return false;
}

/* Pointers to functions lie in tables: of virtual methods, of constructors, and of globals. Code
 * that is position-independent, as it is by default, has them all in writable memory. */
static void search_data(sy_symbol_list *list, const sy_segment *segment) {
    for (uint64_t word, at = -segment->address % sizeof word;
         at + sizeof word <= segment->content.length; at += sizeof word) {
        memcpy(&word, segment->content.bytes + at, sizeof word);
        if (sy_symbol_list_covers(list, word) && follows_end_of_function(list->executable, word)) {
            add_start(list, word);
        }
    }
}

/* With no symbols, every sign of a function is taken. */
static void search_stripped_code(sy_symbol_list *list) {
    const sy_executable *executable = list->executable;
    add_start(list, list->code.start);
    search_code(list, list->code, CALLED_OR_POINTED_TO);
    mark_branches(list);
    for (size_t index = 0; index < executable->segment_count; index++) {
        if (executable->segments[index].access & SY_MAY_WRITE) {
            search_data(list, &executable->segments[index]);
        }
    }
    sy_symbol_list_sort(list);
    for (size_t index = 0, count = list->count; index < count; index++) {
        uint64_t end = index + 1 < count ? list->symbols[index + 1].range.start : list->code.end;
        search_code(list, (sy_address_range){list->symbols[index].range.start, end},
                    JUMPED_TO_FROM_OUTSIDE);
    }
}

/* Assembly is often written with no `.type` or `.size`. Its functions are the labels that it calls.
 */
static void search_between_functions(sy_symbol_list *list) {
    uint64_t covered = list->code.start;
    sy_symbol_list_sort(list);
    for (size_t index = 0, count = list->count; index < count; index++) {
        sy_address_range range = list->symbols[index].range;
        if (range.end > range.start) {
            search_code(list, (sy_address_range){covered, range.start}, CALLED);
            covered = SY_MAX(covered, range.end);
        }
    }
    search_code(list, (sy_address_range){covered, list->code.end}, CALLED);
}

bool sy_find_unnamed_functions(sy_symbol_list *list) {
    bool has_symbols = list->count > 0;
    uint64_t entry = list->executable->entry;
    sy_symbol_list_add(list, (sy_code_symbol){.range = {entry, entry}, .is_function = true});
    uint64_t size = SY_MIN(list->code.end - list->code.start, (uint64_t)MOST_SEARCHED_BYTES);
    list->marks = list->failed ? NULL : calloc(size / 2 + 1, 1);
    if (list->marks == NULL) {
        return false;
    }
    if (has_symbols) {
        search_between_functions(list);
    } else {
        search_stripped_code(list);
    }
    free(list->marks);
    sy_symbol_list_sort(list);
    return !list->failed;
}
