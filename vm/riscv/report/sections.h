/* An executable's sections, by way of libelf. Loading an executable never looks at them, so they
 * may be missing or damaged. Whoever opens them owns them, and one thread uses them at a time. */
#pragma once

#include <libelf.h>

#include "vm/riscv/image/executable.h"

/* Opens an ELF file where it lies. libelf writes to it only if a section is decompressed. Returns
 * NULL if it has no sections that can be read. The caller ends it with elf_end. */
Elf *sy_sections_open(sy_text file);

/* A section's bytes as they are in the file; empty if it is NULL or they lie outside the file. */
sy_text sy_section_bytes(Elf_Scn *section);

/* A string in a table of them, or "" unless the table ends as it should. */
const char *sy_string_in_table(sy_text table, uint64_t offset);

/* The first section with that name, or NULL. */
Elf_Scn *sy_section_named(Elf *elf, const char *name);
