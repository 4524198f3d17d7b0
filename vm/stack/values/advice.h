/* What to write in Lox in place of the names, methods and operations that other languages have.
 * Each function returns constant text for an error's hint, or NULL if it has no advice. */
#pragma once

#include "vm/stack/bytecode/opcodes.h"
#include "vm/stack/values/runtime.h"

/* For a global that is not defined. */
const char *sy_advice_for_global(sy_text name);
/* For a field or method of a value that is not an instance. */
const char *sy_advice_for_member(sy_value receiver, sy_text name);
/* For operands that an operator has refused. A comparison's may be in either order. */
const char *sy_advice_for_operands(sy_opcode opcode, sy_value left, sy_value right);
/* For an item that could not be read or, with `stores`, written. */
const char *sy_advice_for_index(sy_value container, sy_value index, bool stores);
/* For a call that could not begin. */
const char *sy_advice_for_call(sy_value callee, uint32_t argument_count);
/* For a call of sortBy's key function that could not begin. */
const char *sy_advice_for_key_function(sy_value callee);

/* For operands that an instruction on ints has refused. This advice is in assembly. */
const char *sy_advice_for_int_operands(sy_opcode opcode, sy_value left, sy_value right);
