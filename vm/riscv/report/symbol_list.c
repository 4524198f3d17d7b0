#include "vm/riscv/report/symbol_list.h"

#include <stdlib.h>
#include <string.h>

#include "vm/support/array.h"

/* Only a symbol's first COMPARED_BYTES decide between it and its aliases. */
enum { MOST_SYMBOLS = 100000, COMPARED_BYTES = 256 };

void sy_symbol_list_add(sy_symbol_list *list, sy_code_symbol symbol) {
    if (list->count == MOST_SYMBOLS) {
        return;
    }
    list->failed |= !SY_ARRAY_RESERVE(list->symbols, list->capacity, list->count + 1);
    if (!list->failed) {
        list->symbols[list->count++] = symbol;
    }
}

bool sy_symbol_list_covers(const sy_symbol_list *list, uint64_t address) {
    return address % 2 == 0 && sy_range_holds(list->code, address) &&
           sy_executable_code_at(list->executable, address).length > 0;
}

/* Of the symbols at one address the lowest is kept, so that `puts` is chosen over `_IO_puts`, and
 * `memcmp` over the weak `bcmp`. */
static size_t rank(const sy_code_symbol *symbol) {
    if (symbol->symbol == NULL) {
        return SIZE_MAX;
    }
    size_t kind = symbol->range.end > symbol->range.start ? 0 : symbol->is_function ? 1 : 2;
    size_t underscores = symbol->symbol[0] != '_' ? 0 : symbol->symbol[1] != '_' ? 1 : 2;
    return ((kind * 3 + underscores) * 2 + symbol->is_weak) * 2 * COMPARED_BYTES +
           strnlen(symbol->symbol, COMPARED_BYTES);
}

static int by_address_then_rank(const void *left_item, const void *right_item) {
    const sy_code_symbol *left = left_item;
    const sy_code_symbol *right = right_item;
    if (left->range.start != right->range.start) {
        return sy_compare_starts(left, right);
    }
    if (rank(left) != rank(right)) {
        return rank(left) < rank(right) ? -1 : 1;
    }
    return (left->symbol > right->symbol) - (left->symbol < right->symbol);
}

void sy_symbol_list_sort(sy_symbol_list *list) {
    size_t kept = 0;
    qsort(list->symbols, list->count, sizeof *list->symbols, by_address_then_rank);
    for (size_t index = 0; index < list->count; index++) {
        sy_code_symbol symbol = list->symbols[index];
        if (kept > 0 && list->symbols[kept - 1].range.start == symbol.range.start) {
            list->symbols[kept - 1].is_function |= symbol.is_function;
        } else {
            list->symbols[kept++] = symbol;
        }
    }
    list->count = kept;
}
