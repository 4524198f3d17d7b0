/* The families of fused handlers. Programs keep to floats or to ints, so those are never paired. */
#ifndef SY_STACK_EXEC_FAST_FAMILIES_H
#define SY_STACK_EXEC_FAST_FAMILIES_H

#include "vm/stack/exec/handlers.h"

typedef struct {
    sy_step_handler *handler; /* NULL if the steps have none */
    int step_count;
} sy_fusion;

/* For as many as it can of the steps that are available from this one on. */
sy_fusion sy_fuse_floats(const sy_step *step, ptrdiff_t available);
sy_fusion sy_fuse_ints(const sy_step *step, ptrdiff_t available);

/* The step's SY_STATIC bits, for the operands whose places its handlers have built in. */
int sy_places_of(const sy_step *step);

#endif
