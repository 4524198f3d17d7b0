/* The bytes that stand for themselves in a JSON string, which are copied a word at a time. */
#ifndef SY_PROTOCOL_JSON_PLAIN_H
#define SY_PROTOCOL_JSON_PLAIN_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { SY_JSON_WORD_BYTES = sizeof(uint64_t) };

static inline bool sy_json_is_plain(unsigned char byte) {
    return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
}

/* How many of eight bytes are plain before the first that is not. A borrow can set the top bit of a
 * plain byte, but only after one that is not plain. */
static inline size_t sy_json_plain_prefix(const char *bytes) {
    const uint64_t each = UINT64_MAX / 0xFF;
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    word = le64toh(word);
    uint64_t marks = (word | (word - each * ' ') | ((word ^ each * '"') - each) |
                      ((word ^ each * '\\') - each)) &
                     each * 0x80;
    return marks == 0 ? sizeof word : (size_t)__builtin_ctzll(marks) / 8;
}

#endif
