/* Lox to a verified module. */
#ifndef SY_STACK_LOX_COMPILER_H
#define SY_STACK_LOX_COMPILER_H

#include "vm/support/base.h"

/* With `incomplete`, the source is an interactive entry, as sy_compile_entry describes. */
sy_status sy_lox_compile(sy_text source, sy_module **module, sy_errors *errors, bool *incomplete);

#endif
