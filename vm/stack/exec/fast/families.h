/* Chooses fused handlers, which run two or three steps at once. There is one family for floats and
 * one for ints, since programs seldom mix the two. The tables are constant, so any thread may call
 * this. */
#pragma once

#include "vm/stack/exec/handlers.h"

typedef struct {
    sy_step_handler *handler; /* NULL if the steps have none */
    int step_count;
} sy_fusion;

/* These fuse as many steps as they can from this one on, out of the number available. */
sy_fusion sy_fuse_floats(const sy_step *step, ptrdiff_t available);
sy_fusion sy_fuse_ints(const sy_step *step, ptrdiff_t available);

/* Returns the step's SY_STATIC bits, for the operands whose places its handlers have built in. */
int sy_places_of(const sy_step *step);
