/* A set of byte strings, numbered in the order they were added. Many threads may look names up at
 * once, as long as none adds any. */
#pragma once

#include "vm/support/arena.h"

#define SY_NO_NAME UINT32_MAX

/* Starts zeroed. */
typedef struct {
    sy_text *items;
    uint32_t count;
    uint32_t slot_count;
    uint32_t *slots; /* a name's number plus one, or 0 */
    uint64_t seed;
} sy_names;

/* The name's number, or SY_NO_NAME. */
uint32_t sy_names_find(const sy_names *names, sy_text name);

/* The name's number, adding it if it is new; SY_NO_NAME when memory ran out. A new name's bytes
 * are copied into the arena, or borrowed if that is NULL. */
uint32_t sy_names_add(sy_names *names, sy_text name, sy_arena *arena);

void sy_names_free(sy_names *names);
