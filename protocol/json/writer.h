/* Writes JSON straight into the caller's buffer, on any thread. Building a tree for each reply
 * would cost more than running a small job.
 *
 * Each function takes the member's name, which must need no escaping, or NULL for an item of an
 * array or the outermost value. Commas are added where they belong. */
#pragma once

#include "protocol/base/buffer.h"

#include <stdint.h>

/* Writes any comma and the name. It is inlined so that a literal name becomes a few stores. */
static inline __attribute__((always_inline)) void sy_json_name(sy_buffer *out, const char *name) {
    size_t length = name == NULL ? 0 : strlen(name);
    char *room = sy_buffer_reserve(out, length + sizeof ",\"\":");
    if (room == NULL) {
        return;
    }
    /* A comma is due if the last byte ended a value. White space may precede an outermost one. */
    int last = out->length == 0 ? ' ' : (unsigned char)room[-1];
    if (last != '{' && last != '[' && last > ' ') {
        *room++ = ',';
    }
    if (name != NULL) {
        *room++ = '"';
        room = __builtin_mempcpy(room, name, length);
        *room++ = '"';
        *room++ = ':';
    }
    out->length = (size_t)(room - out->bytes);
}

/* The bracket is '{' or '['. */
static inline void sy_json_open(sy_buffer *out, const char *name, char bracket) {
    sy_json_name(out, name);
    sy_buffer_append(out, &bracket, 1);
}

static inline void sy_json_close(sy_buffer *out, char bracket) {
    sy_buffer_append(out, &bracket, 1);
}

static inline __attribute__((always_inline)) void sy_json_number(sy_buffer *out, const char *name,
                                                                 uint64_t value) {
    sy_json_name(out, name);
    sy_buffer_append_decimal(out, value);
}

static inline void sy_json_number_unless(sy_buffer *out, const char *name, uint64_t value,
                                         uint64_t left_out) {
    if (value != left_out) {
        sy_json_number(out, name, value);
    }
}

/* The value is finite, and reads back exactly. */
void sy_json_real(sy_buffer *out, const char *name, double value);
/* Writes the number as a string, since clients should treat an id as opaque. */
void sy_json_id(sy_buffer *out, const char *name, int64_t id);
/* Copies text that is JSON already. */
void sy_json_raw(sy_buffer *out, const char *name, sy_bytes json);
void sy_json_flag(sy_buffer *out, const char *name, bool value);
/* Shows bytes that are not UTF-8 as U+FFFD, and returns whether there were none. */
bool sy_json_text(sy_buffer *out, const char *name, sy_bytes text);
void sy_json_text_unless_empty(sy_buffer *out, const char *name, sy_bytes text);
void sy_json_string(sy_buffer *out, const char *name, const char *string);
/* Writes nothing if the string is NULL. */
void sy_json_optional_string(sy_buffer *out, const char *name, const char *string);
/* Writes a string of at most 511 bytes, which is made as printf makes one. */
void sy_json_format(sy_buffer *out, const char *name, const char *format, ...) SY_PRINTF(3);
void sy_json_base64(sy_buffer *out, const char *name, sy_bytes bytes);
/* Writes the bytes as text under one name if they are UTF-8, or else as base64 under the other. */
void sy_json_bytes(sy_buffer *out, const char *text_name, const char *base64_name, sy_bytes bytes);
