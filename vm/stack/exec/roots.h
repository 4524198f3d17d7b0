/* The collector's roots in the calls that are in progress.
 *
 * They are defined on the public bytecode. For each call, they are its closure, the locals that are
 * live at its current instruction (see liveness.h) and every value on its operand stack. An
 * instruction's own operands stay on that stack until it ends, or until the function that it calls
 * has been entered. A captured local is also a root for as long as its upvalue is open.
 *
 * Any other register may hold a pointer to a freed object, and is never read. The heap calls
 * these functions during a collection, on the VM's thread. */
#pragma once

#include "vm/stack/exec/vm.h"

void sy_mark_calls(sy_vm *vm);

/* A trace shows dead locals too. Called after marking, this replaces each one whose object is about
 * to be freed by SY_UNDEFINED. It needs plain lowering, which clears every local on entry. */
void sy_clear_collected_locals(sy_vm *vm);
