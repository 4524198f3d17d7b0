/* Assembly to a verified module. */
#ifndef SY_STACK_ASM_ASSEMBLER_H
#define SY_STACK_ASM_ASSEMBLER_H

#include "vm/support/base.h"

sy_status sy_assemble(sy_text source, sy_module **module, sy_errors *errors);

#endif
