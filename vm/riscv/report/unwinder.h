/* Walks the calls in progress of a machine that has stopped, from the innermost outwards. It reads
 * only ra, sp, s0 and memory that has been touched, and changes nothing. */
#pragma once

#include "vm/riscv/machine/machine.h"
#include "vm/riscv/report/inspector.h"

/* One call in progress. */
typedef struct {
    sy_call_site site;
    uint64_t sp;
    uint64_t s0; /* 0 if it is not known */
    uint64_t ra; /* 0 in all but the innermost call */
} sy_guest_call;

sy_guest_call sy_innermost_call(sy_inspector *inspector, const sy_riscv_machine *machine);

/* Moves to the call's caller. Returns false at the program's `main`, and where the stack is damaged
 * or the code does not show where the caller is. Each step moves up the stack, so a walk ends. */
bool sy_move_to_caller(sy_inspector *inspector, const sy_riscv_machine *machine,
                       sy_guest_call *call);
