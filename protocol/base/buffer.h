/* Borrowed bytes, and a buffer that grows. */
#ifndef SY_PROTOCOL_BASE_BUFFER_H
#define SY_PROTOCOL_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Borrowed, with no terminator. bytes may be NULL when length is 0. */
typedef struct {
    const char *bytes;
    size_t length;
} sy_bytes;

/* Starts zeroed. Once an allocation fails, `failed` stays set and the contents are incomplete, so a
 * writer checks once, at its end. */
typedef struct {
    char *bytes;
    size_t length;
    size_t capacity;
    bool failed;
} sy_buffer;

static inline sy_bytes sy_bytes_of(const char *string) {
    return (sy_bytes){string, strlen(string)};
}

/* All but the first `count` bytes. */
static inline sy_bytes sy_bytes_after(sy_bytes bytes, size_t count) {
    return count == 0 ? bytes : (sy_bytes){bytes.bytes + count, bytes.length - count};
}

static inline bool sy_bytes_same(sy_bytes left, sy_bytes right) {
    return left.length == right.length && (left.length == 0 || left.bytes == right.bytes ||
                                           memcmp(left.bytes, right.bytes, left.length) == 0);
}

static inline bool sy_bytes_equal(sy_bytes bytes, const char *string) {
    return sy_bytes_same(bytes, sy_bytes_of(string));
}

/* Takes the first line off the text, and returns it without its LF. */
static inline sy_bytes sy_take_line(sy_bytes *text) {
    const char *end = text->length == 0 ? NULL : memchr(text->bytes, '\n', text->length);
    sy_bytes line = {text->bytes, end != NULL ? (size_t)(end - text->bytes) : text->length};
    *text = sy_bytes_after(*text, line.length + (end != NULL));
    return line;
}

static inline bool sy_bytes_start_with(sy_bytes bytes, const char *prefix) {
    size_t length = strlen(prefix);
    return bytes.length >= length && sy_bytes_equal((sy_bytes){bytes.bytes, length}, prefix);
}

static inline sy_bytes sy_buffer_bytes(const sy_buffer *buffer) {
    return (sy_bytes){buffer->bytes, buffer->length};
}

/* The slow path of sy_buffer_reserve. */
char *sy_buffer_grow(sy_buffer *buffer, size_t extra);

/* Room for `extra` more bytes, or NULL. The caller adds what it writes there to the length. */
static inline char *sy_buffer_reserve(sy_buffer *buffer, size_t extra) {
    if (extra < buffer->capacity - buffer->length) {
        return buffer->bytes + buffer->length;
    }
    return sy_buffer_grow(buffer, extra);
}

static inline void sy_buffer_append(sy_buffer *buffer, const void *bytes, size_t length) {
    char *room = length > 0 ? sy_buffer_reserve(buffer, length) : NULL;
    if (room != NULL) {
        memcpy(room, bytes, length);
        buffer->length += length;
    }
}

static inline void sy_buffer_append_string(sy_buffer *buffer, const char *string) {
    sy_buffer_append(buffer, string, strlen(string));
}

void sy_buffer_append_decimal(sy_buffer *buffer, unsigned long long value);
void sy_buffer_format(sy_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The contents with a NUL after them, which the length leaves out. NULL if the buffer failed. */
const char *sy_buffer_string(sy_buffer *buffer);

/* Drops the first `count` bytes. */
void sy_buffer_consume(sy_buffer *buffer, size_t count);
/* Empties the buffer and forgets a failure. Small storage is kept for the next use. */
void sy_buffer_clear(sy_buffer *buffer);
/* Leaves the buffer zeroed. */
void sy_buffer_free(sy_buffer *buffer);

#endif
