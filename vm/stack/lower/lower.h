/* Lowering: from a verified function to steps, in time linear in the function. */
#ifndef SY_STACK_LOWER_LOWER_H
#define SY_STACK_LOWER_LOWER_H

#include "vm/stack/lower/unit.h"

/* Fills in the routine's steps, all with the given handler. It is done at the first call, when the
 * globals that the function uses are mostly defined, and so need no check. It never collects, and
 * fails only if malloc does. */
sy_status sy_lower(sy_routine *routine, bool optimize, sy_step_handler *handler);

#endif
