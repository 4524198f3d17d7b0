#include "vm/engine/input.h"

char *sy_input_reserve(sy_input *input, size_t count) {
    sy_text unread = input->unread;
    size_t start = input->buffer == NULL ? 0 : (size_t)(unread.bytes - input->buffer);
    if (input->buffer != NULL && count <= input->capacity - start - unread.length) {
        return input->buffer + start + unread.length;
    }
    /* With as much spare room as there are bytes to move, all the moving takes linear time. */
    size_t capacity = 2 * unread.length + SY_MAX(count, 1);
    if (input->buffer != NULL && capacity <= input->capacity) {
        memmove(input->buffer, unread.bytes, unread.length);
    } else {
        char *buffer = malloc(capacity);
        if (buffer == NULL) {
            return NULL;
        }
        memcpy(buffer, unread.bytes, unread.length);
        free(input->buffer);
        input->buffer = buffer;
        input->capacity = capacity;
    }
    input->unread.bytes = input->buffer;
    return input->buffer + unread.length;
}

void sy_input_free(sy_input *input) {
    free(input->buffer);
}
