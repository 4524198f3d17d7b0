/* A program's standard input: the bytes that have arrived and that it has not yet taken.
 *
 * An engine takes bytes only once all that a read needs has arrived. What the read gives and costs
 * therefore depends on the bytes alone, and not on how they were split. */
#pragma once

#include "vm/support/slices.h"

/* Inside the library, the status of a read that needs more input than has arrived. It is never the
 * status of a result. */
#define SY_WAITING ((sy_status)(SY_STATUS_COUNT + 1))

typedef struct {
    sy_text unread; /* borrowed from the options at first, and later held in `buffer` */
    bool ended;     /* nothing will follow `unread` */
    char *buffer;
    size_t capacity;
} sy_input;

/* SY_OK if `count` bytes are unread or the input has ended, and otherwise SY_WAITING. */
SY_INLINE sy_status sy_input_need(const sy_input *input, size_t count) {
    return SY_LIKELY(input->unread.length >= count) || input->ended ? SY_OK : SY_WAITING;
}

/* Takes up to `count` bytes, which stay valid until more input is added. */
SY_INLINE sy_text sy_input_take(sy_input *input, size_t count) {
    sy_text taken = {input->unread.bytes, SY_MIN(count, input->unread.length)};
    input->unread = sy_text_after(input->unread, taken.length);
    return taken;
}

/* Makes room for `count` bytes just after the unread ones, or returns NULL if memory ran out. The
 * caller fills some of that room, and adds their number to unread.length. */
char *sy_input_reserve(sy_input *input, size_t count);

void sy_input_free(sy_input *input);
