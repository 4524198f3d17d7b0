/* What the files that make up the source map share: its compilation units, and its allowance of
 * time and memory. libdw sets no bounds of its own, so each use of it is checked against those. */
#pragma once

#include <elfutils/libdw.h>

#include "vm/engine/cpu_timer.h"
#include "vm/riscv/report/debug_image.h"
#include "vm/riscv/report/ranges.h"
#include "vm/riscv/report/source_map.h"
#include "vm/support/names.h"

struct sy_inlined_call {
    Dwarf_Die entry;
    sy_inlined_call *outer; /* the inlined call that this one is part of, or NULL */
    uint32_t file;          /* the place of the call, with the file's number in its unit */
    uint32_t line;
    uint32_t column;
    const char *name; /* NULL until it is asked for */
};

/* Some of the code of an inlined call. */
typedef struct sy_inlined_range {
    sy_address_range range;
    sy_inlined_call *call;
    size_t order;                             /* in which it was read, so outer ones come first */
    const struct sy_inlined_range *enclosing; /* the last one before it that holds its start */
} sy_inlined_range;

typedef struct {
    const char *name; /* NULL until it is asked for */
    bool is_users;
} sy_source_file;

typedef struct {
    Dwarf_Die entry;
    bool is_read;
    const char *folder; /* that it was compiled in */
    Dwarf_Files *paths;
    sy_source_file *files;
    size_t file_count;         /* 0 if its line table could not be read */
    sy_inlined_range *inlined; /* by their starts */
    size_t inlined_count;
    size_t inlined_capacity;
} sy_debug_unit;

typedef struct {
    sy_address_range range;
    sy_debug_unit *unit;
} sy_unit_range;

struct sy_source_map {
    const sy_executable *executable;
    sy_debug_image image;
    Dwarf *dwarf;
    sy_unit_range *ranges; /* by their starts, as addresses in the file */
    size_t range_count;
    size_t range_capacity;
    sy_names file_names;
    sy_arena arena;
    bool failed;
    sy_cpu_timer timer;  /* runs only while something is being read */
    uint64_t bytes_left; /* of the memory that reading may take */
};

/* Lists the units and their ranges. */
void sy_debug_units_list(sy_source_map *map);
/* Reads a unit's line table and its inlined calls. */
void sy_debug_unit_read(sy_source_map *map, sy_debug_unit *unit);
/* Whether the time for reading is not yet used up. */
bool sy_debug_units_have_time(sy_source_map *map);
