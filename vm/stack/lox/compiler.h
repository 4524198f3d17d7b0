/* The Lox compiler, which turns source text into a verified module. It keeps no state between
 * calls, so any thread may call it. */
#pragma once

#include "vm/stack/bytecode/module.h"

/* Sets *module, which the caller then owns, or adds to *errors. If `incomplete` is not NULL, the
 * source is an entry typed at the REPL, and is treated as sy_compile_entry describes. */
sy_status sy_lox_compile(sy_text source, sy_bytecode **module, sy_errors *errors, bool *incomplete);
