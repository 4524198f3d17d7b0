/* All that is read of an executable in order to report on it: its functions, their frames and their
 * places in the source. A run makes an inspector only once it has something to report, so the
 * shared executable never changes. One thread uses an inspector at a time. */
#pragma once

#include "vm/riscv/report/frame_layout.h"
#include "vm/riscv/report/source_map.h"
#include "vm/support/names.h"

enum { SY_REMEMBERED_CALLS = 251 };

/* An instruction, as the place that a call has reached. */
typedef struct {
    uint64_t address;
    const sy_code_symbol *function; /* NULL if it is in none */
    const sy_frame_layout *layout;  /* NULL if it is not known */
    size_t call_count; /* 1, and 1 more for each of the user's calls that is inlined here */
} sy_call_site;

/* These are filled in when they are first asked for. */
typedef struct {
    const char *name;
    sy_frame_layout *layouts;
} sy_function_details;

typedef struct sy_inspector {
    const sy_executable *executable;
    sy_function_table functions;
    sy_function_details *details; /* for each function */
    sy_source_map *source;
    uint64_t analysed_bytes; /* of the functions that have layouts */
    struct {
        uint64_t return_address;
        sy_call_site site;
    } calls[SY_REMEMBERED_CALLS];
    size_t calls_looked_up; /* because they were not remembered */

    sy_arena *storage; /* for what a result keeps; whoever takes it sets this to NULL */
    sy_names kept;
    bool failed;
} sy_inspector;

/* Returns NULL when memory ran out. */
sy_inspector *sy_inspector_create(const sy_executable *executable);
void sy_inspector_free(sy_inspector *inspector);
/* SY_INTERNAL_ERROR if memory has run out since then, so that some answers were incomplete. */
sy_status sy_inspector_status(const sy_inspector *inspector);

/* Both of these allocate in the storage. The first returns NULL when memory ran out. The second
 * keeps one copy of each text, and returns NULL only for NULL. */
void *sy_inspector_allocate(sy_inspector *inspector, size_t size);
const char *sy_inspector_keep(sy_inspector *inspector, const char *text);

/* The name is in the storage. The function may be NULL. */
const char *sy_inspector_name(sy_inspector *inspector, const sy_code_symbol *function);
/* The name of the function that a place is in, which is that one unless the place is inlined. */
const char *sy_inspector_name_at(sy_inspector *inspector, const sy_code_symbol *function,
                                 const sy_source_place *place);
/* The place where a function begins. */
sy_source_place sy_inspector_place_of(sy_inspector *inspector, const sy_code_symbol *function);

sy_call_site sy_inspector_site_at(sy_inspector *inspector, uint64_t address);
/* The call that returns to an address. The site's address is 0 if no call does. */
sy_call_site sy_inspector_call_before(sy_inspector *inspector, uint64_t return_address);
