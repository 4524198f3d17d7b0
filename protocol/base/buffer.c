#include "protocol/base/buffer.h"

#include <stdint.h>

enum { FIRST_CAPACITY = 256, KEPT_CAPACITY = 2048 };

char *sy_buffer_grow(sy_buffer *buffer, size_t extra) {
    if (buffer->failed || extra > SIZE_MAX / 4 - buffer->length) {
        buffer->failed = true;
        return NULL;
    }
    size_t capacity = buffer->capacity == 0 ? FIRST_CAPACITY : buffer->capacity * 2;
    if (capacity <= buffer->length + extra) {
        capacity = buffer->length + extra + 1;
    }
    char *bytes = realloc(buffer->bytes, capacity);
    if (bytes == NULL) {
        buffer->failed = true;
        return NULL;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return bytes + buffer->length;
}

/* A reply holds some twenty numbers, and printf would be most of the cost of writing it. */
void sy_buffer_append_decimal(sy_buffer *buffer, unsigned long long value) {
    size_t digits = 1;
    for (unsigned long long rest = value; rest >= 10; rest /= 10) {
        digits++;
    }
    char *room = sy_buffer_reserve(buffer, digits);
    if (room == NULL) {
        return;
    }
    buffer->length += digits;
    for (; digits > 0; value /= 10) {
        room[--digits] = (char)('0' + value % 10);
    }
}

void sy_buffer_format(sy_buffer *buffer, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    sy_buffer_append(buffer, text, (size_t)length);
    free(text);
}

const char *sy_buffer_string(sy_buffer *buffer) {
    char *end = sy_buffer_reserve(buffer, 0);
    if (end == NULL || buffer->failed) {
        return NULL;
    }
    *end = '\0';
    return buffer->bytes;
}

void sy_buffer_consume(sy_buffer *buffer, size_t count) {
    buffer->length -= count;
    if (count > 0 && buffer->length > 0) {
        memmove(buffer->bytes, buffer->bytes + count, buffer->length);
    }
}

void sy_buffer_clear(sy_buffer *buffer) {
    if (buffer->capacity > KEPT_CAPACITY) {
        sy_buffer_free(buffer);
    }
    buffer->length = 0;
    buffer->failed = false;
}

void sy_buffer_free(sy_buffer *buffer) {
    free(buffer->bytes);
    *buffer = (sy_buffer){0};
}
