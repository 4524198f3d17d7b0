/* A growable array of bytes, into which modules are encoded and disassembled. */
#pragma once

#include "vm/support/array.h"

/* Starts zeroed, and the caller frees `bytes`. If memory runs out, `failed` is set and later writes
 * are dropped. */
typedef struct {
    char *bytes;
    size_t length;
    size_t capacity;
    bool failed;
} sy_writer;

static inline void sy_write_bytes(sy_writer *writer, const void *bytes, size_t length) {
    if (length == 0 || writer->failed) {
        return;
    }
    bool fits = writer->bytes != NULL && length <= writer->capacity - writer->length;
    if (!fits && !sy_array_grow(&writer->bytes, &writer->capacity, writer->length + length, 1)) {
        writer->failed = true;
        return;
    }
    memcpy(writer->bytes + writer->length, bytes, length);
    writer->length += length;
}

static inline void sy_write_byte(sy_writer *writer, uint8_t byte) {
    sy_write_bytes(writer, &byte, 1);
}
