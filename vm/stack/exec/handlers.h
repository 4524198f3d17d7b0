/* Handlers: the fast paths as functions, each of which ends by jumping to the next step's. */
#ifndef SY_STACK_EXEC_HANDLERS_H
#define SY_STACK_EXEC_HANDLERS_H

#include "vm/stack/exec/operations.h"
#include "vm/stack/exec/vm.h"

/* Why the handlers came back. The VM's state and meter are up to date in each case. */
typedef enum {
    SY_EXIT_PAUSED,   /* the current step is yet to be tried */
    SY_EXIT_DECLINED, /* it needs the general path */
    SY_EXIT_FAILED,   /* it failed, with vm->failure */
} sy_exit;

/* The handler of a step that has no fast path. */
sy_step_handler sy_decline;
sy_step_handler sy_pause;

/* Gives the step the best handler for its operation and those that follow. */
void sy_choose_handler(sy_step *step, const sy_step *end);

/* How many steps before it a change of operation can affect the choice for. */
#define SY_HANDLER_REACH 2

#endif
