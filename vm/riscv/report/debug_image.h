/* A private ELF file that holds only the debug sections that reports need, made safe for libdw.
 *
 * Given a whole executable, libdw would decompress sections of any size, write to the file's
 * headers as it did so, and open any other file that a section names. Whoever opens an image owns
 * it, and one thread uses it at a time. */
#pragma once

#include "vm/riscv/report/sections.h"

/* Longer strings in the tables of strings are cut, since libdw copies a folder's name for each of
 * its files. */
enum { SY_LONGEST_DEBUG_STRING = 255 };

typedef struct {
    char *bytes;
    Elf *elf; /* NULL if the executable has no line tables, or they are too large or damaged */
    sy_text line_tables;
} sy_debug_image;

/* Returns false when memory ran out. The caller closes the image in either case. */
bool sy_debug_image_open(sy_debug_image *image, const sy_executable *executable);
void sy_debug_image_close(sy_debug_image *image);
