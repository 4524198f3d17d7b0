/* Writes instructions as the GNU tools do: with the ABI's names for registers, and as the usual
 * pseudo-instructions where one fits. It keeps no state, so any thread may call it. */
#pragma once

#include "vm/riscv/isa/instructions.h"

typedef struct {
    char text[64];
    size_t length;
    /* A branch or a direct jump, whose text ends with the address that it goes to. */
    bool has_target;
    sy_riscv_instruction decoded;
} sy_riscv_disassembly;

/* The instruction at the start of the bytes, which must not be empty and lie at that address. */
sy_riscv_disassembly sy_riscv_disassemble(sy_text bytes, uint64_t address);

/* The name of an integer or a float register. */
const char *sy_riscv_register_name(sy_ir_variable variable);
