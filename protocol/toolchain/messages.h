/* Turns what the tools print into errors and warnings at places in the program's own files. An
 * error inside a library's header is put at the line of the program that led to it, and no path of
 * this machine is left in any text.
 *
 * It reads their plain text. The assembler and linker have no other form, and the compiler's JSON
 * leaves out the "required from here" lines that lead back to the program. */
#pragma once

#include "protocol/toolchain/sources.h"
#include "protocol/toolchain/tools.h"

/* Adds to the build's errors and warnings. False if memory ran out. */
bool sy_messages_read(sy_bytes printed, sy_tool tool, const sy_tools *tools,
                      const sy_sources *sources, sy_build *build);

/* Advice on an error that comes of this being RISC-V or a judge, or NULL. */
const char *sy_hint_for(const char *message, sy_tool tool, sy_language language);
