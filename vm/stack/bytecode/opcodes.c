#include "vm/stack/bytecode/opcodes.h"

#define OPCODE_INFO(name, number, operand, pops, pushes, ...) \
    [number] = {#name, SY_OPERAND_##operand, pops, pushes},

const sy_opcode_info sy_opcodes[256] = {SY_OPCODES(OPCODE_INFO)};
