/* The `long double` hint. On RISC-V that type has 128 bits, and library routines of a few hundred
 * instructions do what is one instruction on a student's own machine.
 *
 * An executable whose note asks for it may start such a routine with `slti zero, zero, N`, which
 * the instruction set leaves for custom use and which does nothing elsewhere. Here it does
 * operation N on a1:a0 and a3:a2, leaves the routine's result and flags, and clears t1. It
 * declines, and changes nothing, unless the numbers are normal or zero and the rounding is to
 * nearest. */
#pragma once

#include "vm/riscv/isa/instructions.h"

/* Executables hold these numbers, so they never change. */
typedef enum {
    SY_LONG_DOUBLE_ADD = 1,
    SY_LONG_DOUBLE_SUBTRACT,
    SY_LONG_DOUBLE_MULTIPLY,
    SY_LONG_DOUBLE_DIVIDE,
    SY_LONG_DOUBLE_SQUARE_ROOT,
    SY_LONG_DOUBLE_COMPARE,     /* gives -1, 0 or 1 in a0 */
    SY_LONG_DOUBLE_FROM_INT,    /* of the signed number in a0 */
    SY_LONG_DOUBLE_FROM_DOUBLE, /* of fa0 */
} sy_long_double_operation;

/* Takes the machine's variables. It uses no floating point of the host's. */
void sy_long_double_hint(uint64_t *registers, int32_t operation);
