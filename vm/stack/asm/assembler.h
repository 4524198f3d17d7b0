/* The assembler, which turns assembly text into a verified module. It keeps no state between calls,
 * so any thread may call it. */
#pragma once

#include "vm/stack/bytecode/module.h"

/* Sets *module, which the caller then owns, or adds to *errors. */
sy_status sy_assemble(sy_text source, sy_bytecode **module, sy_errors *errors);

/* Writes a listing that assembles back to the same module. The caller frees the listing. */
sy_status sy_bytecode_disassemble(const sy_bytecode *module, sy_listing *listing);
