/* Assembly to a verified module. */
#ifndef SY_STACK_ASM_ASSEMBLER_H
#define SY_STACK_ASM_ASSEMBLER_H

#include "vm/stack/bytecode/module.h"

sy_status sy_assemble(sy_text source, sy_bytecode **module, sy_errors *errors);

/* The reverse: a listing that assembles back to the same module. */
sy_status sy_bytecode_disassemble(const sy_bytecode *module, sy_listing *listing);

#endif
