/* The functions and labels that have been found so far, while a table of functions is being read.
 */
#pragma once

#include "vm/riscv/report/functions.h"

typedef struct {
    const sy_executable *executable;
    sy_address_range code; /* without the constants that share its segment, if that is known */
    sy_code_symbol *symbols;
    size_t count;
    size_t capacity;
    uint8_t *marks; /* while the code is being searched, one for each two bytes of it */
    bool failed;    /* memory ran out */
} sy_symbol_list;

/* Whether an instruction could start at the address. */
bool sy_symbol_list_covers(const sy_symbol_list *list, uint64_t address);
/* Does nothing once the list has very many. */
void sy_symbol_list_add(sy_symbol_list *list, sy_code_symbol symbol);
/* Sorts them by address, and keeps the best of those at each. */
void sy_symbol_list_sort(sy_symbol_list *list);

/* Adds the functions that the code shows and the symbols do not, and sorts the list. Returns false
 * when memory ran out. It is in function_search.c. */
bool sy_find_unnamed_functions(sy_symbol_list *list);
