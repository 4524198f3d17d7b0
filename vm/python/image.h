/* The file that `make python` writes: a header, a library of read-only files, and the executable
 * that is a snapshot of CPython. A sy_python borrows those bytes, and may be shared between
 * threads. */
#pragma once

#include "vm/riscv/image/executable.h"
#include "vm/riscv/linux/library.h"

/* Its last character changes whenever interface.h does. */
#define SY_PYTHON_IMAGE_MAGIC "Stackyard-py-1"

typedef struct {
    char magic[16];
    char version[32]; /* CPython's, ending with a NUL */
    uint64_t library_bytes;
    uint64_t executable_bytes;
} sy_python_image_header;

struct sy_python {
    const sy_python_image_header *header;
    const sy_library_entry *library;
    sy_executable executable;
};
