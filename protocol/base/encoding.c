#include "protocol/base/encoding.h"

#include <iconv.h>
#include <sodium.h>

/* The ranges are table 3-7 of the Unicode standard. */
size_t sy_utf8_next(sy_bytes text, bool *valid) {
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    unsigned char first = bytes[0];
    *valid = first < 0x80;
    if (first < 0xC2 || first > 0xF4) {
        return 1;
    }
    size_t length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    unsigned char lowest = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    unsigned char highest = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
    for (size_t index = 1; index < length; index++) {
        if (index == text.length || bytes[index] < lowest || bytes[index] > highest) {
            return index;
        }
        lowest = 0x80;
        highest = 0xBF;
    }
    *valid = true;
    return length;
}

uint32_t sy_utf8_decode(sy_bytes character) {
    const unsigned char *bytes = (const unsigned char *)character.bytes;
    uint32_t code = character.length == 1 ? bytes[0] : bytes[0] & (0x7FU >> character.length);
    for (size_t index = 1; index < character.length; index++) {
        code = code << 6 | (bytes[index] & 0x3F);
    }
    return code;
}

bool sy_utf8_is_valid(sy_bytes text) {
    bool valid = true;
    while (valid && text.length > 0) {
        text = sy_bytes_after(text, sy_utf8_next(text, &valid));
    }
    return valid;
}

size_t sy_utf8_unfinished_length(sy_bytes text) {
    for (size_t length = 1; length <= 3 && length <= text.length; length++) {
        sy_bytes tail = sy_bytes_after(text, text.length - length);
        unsigned char first = (unsigned char)tail.bytes[0];
        if (first >= 0xC2 && first <= 0xF4) {
            bool valid = false;
            return sy_utf8_next(tail, &valid) == length && !valid ? length : 0;
        }
    }
    return 0;
}

bool sy_text_recode(sy_buffer *text, const char *encoding) {
    sy_buffer decoded = {0};
    size_t room = text->length * 3;
    char *output = sy_buffer_reserve(&decoded, room);
    char *input = text->bytes;
    size_t left = text->length;
    iconv_t converter = output == NULL ? (iconv_t)-1 : iconv_open("UTF-8", encoding);
    if (converter != (iconv_t)-1) {
        iconv(converter, &input, &left, &output, &room);
        iconv_close(converter);
        decoded.length = (size_t)(output - decoded.bytes);
    }
    sy_buffer_free(text);
    *text = decoded;
    return left == 0 && !text->failed;
}

bool sy_text_is_marked_utf16(sy_bytes text) {
    return sy_bytes_start_with(text, "\xFF\xFE") || sy_bytes_start_with(text, "\xFE\xFF");
}

bool sy_text_unmark(sy_buffer *text) {
    if (sy_text_is_marked_utf16(sy_buffer_bytes(text))) {
        return sy_text_recode(text, "UTF-16");
    }
    if (sy_bytes_start_with(sy_buffer_bytes(text), SY_BYTE_ORDER_MARK)) {
        sy_buffer_consume(text, strlen(SY_BYTE_ORDER_MARK));
    }
    return true;
}

void sy_base64_encode(sy_buffer *out, sy_bytes bytes) {
    size_t size = sodium_base64_encoded_len(bytes.length, sodium_base64_VARIANT_ORIGINAL);
    char *room = sy_buffer_reserve(out, size);
    if (room != NULL && bytes.length > 0) {
        sodium_bin2base64(room, size, (const unsigned char *)bytes.bytes, bytes.length,
                          sodium_base64_VARIANT_ORIGINAL);
        out->length += size - 1; /* The size counts a terminator. */
    }
}

/* libsodium would pass over a NUL like white space, and 1.0.18 takes bytes past 0x7F for '/'. */
static bool is_ascii_text(sy_bytes text) {
    for (size_t index = 0; index < text.length; index++) {
        if ((signed char)text.bytes[index] <= 0) {
            return false;
        }
    }
    return true;
}

bool sy_base64_decode(sy_buffer *out, sy_bytes text) {
    if (text.length == 0) {
        return true;
    }
    size_t capacity = text.length / 4 * 3 + 3;
    size_t length = 0;
    char *room = is_ascii_text(text) ? sy_buffer_reserve(out, capacity) : NULL;
    if (room == NULL ||
        sodium_base642bin((unsigned char *)room, capacity, text.bytes, text.length, " \t\r\n",
                          &length, NULL, sodium_base64_VARIANT_ORIGINAL) != 0) {
        return false;
    }
    out->length += length;
    return true;
}
