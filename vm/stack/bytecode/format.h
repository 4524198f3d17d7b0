/* The constants and the loader of the .syb file format, which docs/integrator/module-format.md
 * describes byte by byte. Any thread may load a module. */
#pragma once

#include "vm/stack/bytecode/module.h"

#define SY_FORMAT_MAGIC "\177SYB"
#define SY_FORMAT_MAGIC_BYTES 4
#define SY_FORMAT_VERSION 1
#define SY_FORMAT_FLOAT_NUMBERS 1 /* the only flag */

/* Signed numbers are stored as 0, -1, 1, -2, ..., so that small ones of either sign are short. */
static inline uint64_t sy_zigzag(int64_t value) {
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t sy_unzigzag(uint64_t value) {
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

bool sy_has_module_magic(sy_text bytes);

/* Loads and verifies a module. Sets *module, which the caller then owns, or adds to *errors. */
sy_status sy_load(sy_text bytes, sy_bytecode **module, sy_errors *errors);

/* The caller frees the result, which is NULL when memory ran out. */
char *sy_bytecode_encode(const sy_bytecode *module, size_t *length);
