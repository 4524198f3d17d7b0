/* Turns values into the texts of a trace, and lists the members of those that were asked for. It is
 * part of the observer. It only reads the heap, and charges nothing.
 *
 * A value is known by its path, such as "globals.tree.left". The trace gives the path of each value
 * that has members, and a caller opens the value by sending that path back. */
#pragma once

#include "vm/stack/exec/observer.h"

/* A list of values that is being filled. */
typedef struct {
    sy_vm *vm;
    sy_traced_values *traced;
    const char *path; /* that its values' paths start with; NULL if they cannot be opened */
} sy_value_list;

/* Call it before a trace's first step. */
sy_status sy_traced_values_start(sy_vm *vm);

/* Makes room for the first `most` of `count` values, and counts the rest as omitted. */
sy_status sy_value_list_begin(const sy_value_list *list, size_t count, size_t most, bool has_names);

/* Adds one value. Its path ends in its name, or in `position` if it has no name fit for a path. */
sy_status sy_value_list_add(const sy_value_list *list, sy_text name, size_t position,
                            sy_value value);

/* Adds a variable that has no recorded name, under one such as "local 2". */
sy_status sy_value_list_add_numbered(const sy_value_list *list, const char *kind, size_t number,
                                     sy_value value);

/* Adds the closure's captured variable of that index. */
sy_status sy_value_list_add_captured(const sy_value_list *list, const sy_closure *closure,
                                     size_t index);
