/* A tree of read-only files that a language brings with it, such as Python's standard library. It
 * lies in a file that we built ourselves, and is only borrowed, so any number of runs may share it.
 */
#pragma once

#include "vm/support/base.h"

/* The offsets are from the start of the library, where the entry of its root lies. */
typedef struct {
    uint32_t name; /* which ends with a NUL */
    uint32_t is_directory;
    uint32_t content; /* a file's bytes, or an array of a directory's entries */
    uint32_t count;   /* of those */
} sy_library_entry;
