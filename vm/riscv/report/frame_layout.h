/* Works out, from a function's code, where its caller's frame is at each of its instructions.
 *
 * Unwind tables would say the same, but Debian builds most of its C library for RISC-V without
 * them, `abort` and `assert` included, and hand-written assembly seldom has any. So this follows
 * every path through the function, and tracks what happens to ra, sp and s0, which are the
 * registers that native code keeps exact. It keeps no state. */
#pragma once

#include "vm/riscv/report/functions.h"

#define SY_UNKNOWN_OFFSET INT32_MIN

/* What holds just before an instruction, on every path to it. Each offset is from the frame's base,
 * which is what sp held when the function was called. */
typedef struct {
    int32_t sp;
    int32_t s0;
    int32_t saved_ra; /* where the return address is on the stack */
    int32_t saved_s0; /* where the caller's s0 is */
    bool has_ra;      /* ra holds the return address */
    bool has_s0;      /* s0 holds the caller's */
    bool is_reached;
} sy_frame_layout;

extern const sy_frame_layout sy_layout_at_entry;

/* Returns a layout for each two bytes of the function, which the caller frees, or NULL when memory
 * ran out. It takes time in proportion to the function's size. */
sy_frame_layout *sy_find_frame_layouts(sy_function_table *table, sy_address_range function);
