#include "protocol/json/writer.h"

#include "protocol/base/encoding.h"

#include <endian.h>

/* Text is written a piece at a time, into room for its worst case. */
enum { PIECE_BYTES = 128, LONGEST_ESCAPE = 6, WORD_BYTES = sizeof(uint64_t) };

void sy_json_real(sy_buffer *out, const char *name, double value) {
    if (value >= 0 && value < 0x1p53 && value == (double)(uint64_t)value) {
        sy_json_number(out, name, (uint64_t)value);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value) {
        snprintf(text, sizeof text, "%.17e", value);
    }
    sy_json_name(out, name);
    sy_buffer_append_string(out, text);
}

void sy_json_id(sy_buffer *out, const char *name, int64_t id) {
    sy_json_format(out, name, "%" PRId64, id);
}

void sy_json_raw(sy_buffer *out, const char *name, sy_bytes json) {
    sy_json_name(out, name);
    sy_buffer_append(out, json.bytes, json.length);
}

void sy_json_flag(sy_buffer *out, const char *name, bool value) {
    sy_json_name(out, name);
    sy_buffer_append_string(out, value ? "true" : "false");
}

/* A plain byte stands for itself in a JSON string. Runs of them are copied a word at a time. */
static bool is_plain(unsigned char byte) {
    return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
}

/* Returns how many of eight bytes are plain before the first that is not. The subtractions can
 * wrongly mark a plain byte by a borrow, but only after a byte that is not plain. */
static size_t count_plain_bytes(const char *bytes) {
    const uint64_t each = UINT64_MAX / 0xFF;
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    word = le64toh(word);
    uint64_t marks = (word | (word - each * ' ') | ((word ^ each * '"') - each) |
                      ((word ^ each * '\\') - each)) &
                     each * 0x80;
    return marks == 0 ? sizeof word : (size_t)__builtin_ctzll(marks) / 8;
}

/* Returns the end of what it wrote. */
static char *write_escape(char *room, unsigned char byte) {
    static const char letters[] = {
        ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    static const char hexadecimal[] = "0123456789abcdef";
    if (letters[byte] != '\0') {
        return mempcpy(room, (char[]){'\\', letters[byte]}, 2);
    }
    return mempcpy(
        room, (char[]){'\\', 'u', '0', '0', hexadecimal[byte >> 4], hexadecimal[byte & 15]}, 6);
}

/* Takes at least `count` bytes off the text, and at most a word more. */
static char *write_piece(char *room, sy_bytes *text, size_t count, bool *all_valid) {
    const char *next = text->bytes;
    const char *end = next + text->length;
    for (const char *stop = next + count; next < stop;) {
        size_t plain = 0;
        if (end - next > WORD_BYTES) {
            memcpy(room, next, WORD_BYTES);
            plain = count_plain_bytes(next);
            room += plain;
            next += plain;
        }
        unsigned char byte = (unsigned char)*next;
        if (plain == WORD_BYTES) {
            continue;
        }
        if (is_plain(byte)) {
            *room++ = *next++;
        } else if (byte < 0x80) {
            room = write_escape(room, byte);
            next++;
        } else {
            bool valid = false;
            size_t length = sy_utf8_next((sy_bytes){next, (size_t)(end - next)}, &valid);
            room = valid ? mempcpy(room, next, length) : stpcpy(room, SY_REPLACEMENT_CHARACTER);
            *all_valid &= valid;
            next += length;
        }
    }
    *text = (sy_bytes){next, (size_t)(end - next)};
    return room;
}

bool sy_json_text(sy_buffer *out, const char *name, sy_bytes text) {
    bool all_valid = true;
    sy_json_name(out, name);
    sy_buffer_append_string(out, "\"");
    while (text.length > 0) {
        size_t count = MIN(text.length, PIECE_BYTES);
        char *room = sy_buffer_reserve(out, (count + WORD_BYTES) * LONGEST_ESCAPE);
        if (room == NULL) {
            break;
        }
        out->length += (size_t)(write_piece(room, &text, count, &all_valid) - room);
    }
    sy_buffer_append_string(out, "\"");
    return all_valid;
}

void sy_json_text_unless_empty(sy_buffer *out, const char *name, sy_bytes text) {
    if (text.length > 0) {
        sy_json_text(out, name, text);
    }
}

void sy_json_string(sy_buffer *out, const char *name, const char *string) {
    sy_json_text(out, name, sy_bytes_of(string));
}

void sy_json_optional_string(sy_buffer *out, const char *name, const char *string) {
    if (string != NULL) {
        sy_json_string(out, name, string);
    }
}

void sy_json_format(sy_buffer *out, const char *name, const char *format, ...) {
    char text[512];
    SY_FORMAT_INTO(text, format);
    sy_json_string(out, name, text);
}

void sy_json_base64(sy_buffer *out, const char *name, sy_bytes bytes) {
    sy_json_name(out, name);
    sy_buffer_append_string(out, "\"");
    sy_base64_encode(out, bytes);
    sy_buffer_append_string(out, "\"");
}

void sy_json_bytes(sy_buffer *out, const char *text_name, const char *base64_name, sy_bytes bytes) {
    size_t start = out->length;
    if (!sy_json_text(out, text_name, bytes)) {
        out->length = start;
        sy_json_base64(out, base64_name, bytes);
    }
}
