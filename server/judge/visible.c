#include "server/judge/visible.h"

#include "protocol/base/encoding.h"

#include <stdint.h>

#define ELLIPSIS "\xE2\x80\xA6"

enum { BYTES_BEFORE = 40, BYTES_AFTER = 80, LONGEST_CHARACTER = 4 };

/* Controls, spaces other than U+0020, and characters that only steer the ones around them. */
static bool is_invisible(uint32_t code) {
    static const uint32_t ranges[][2] = {
        {0x80, 0xA0},     {0xAD, 0xAD},       {0x34F, 0x34F},   {0x61C, 0x61C},   {0x115F, 0x1160},
        {0x1680, 0x1680}, {0x180B, 0x180F},   {0x2000, 0x200F}, {0x2028, 0x202F}, {0x205F, 0x206F},
        {0x3000, 0x3000}, {0x3164, 0x3164},   {0xFE00, 0xFE0F}, {0xFEFF, 0xFEFF}, {0xFFA0, 0xFFA0},
        {0xFFF0, 0xFFFB}, {0xE0000, 0xE0FFF},
    };
    for (size_t index = 0; index < sizeof ranges / sizeof *ranges; index++) {
        if (ranges[index][0] <= code && code <= ranges[index][1]) {
            return true;
        }
    }
    return false;
}

static void append_byte(sy_buffer *out, unsigned char byte, bool is_prose) {
    static const char letters[UINT8_MAX + 1] = {
        ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['\\'] = '\\'};
    if (letters[byte] != '\0' && !(is_prose && (byte == '\n' || byte == '\\'))) {
        sy_buffer_append(out, (char[]){'\\', letters[byte]}, 2);
    } else if (byte == '\n' || (byte >= ' ' && byte <= '~')) {
        sy_buffer_append(out, &byte, 1);
    } else {
        sy_buffer_format(out, "\\x%02x", byte);
    }
}

static void append_visibly(sy_buffer *out, sy_bytes text, size_t maximum, bool is_prose) {
    sy_bytes rest = sy_text_prefix(text, maximum);
    bool is_cut = rest.length < text.length;
    while (rest.length > 0) {
        bool valid = true;
        size_t length = sy_utf8_next(rest, &valid);
        uint32_t code = valid ? sy_utf8_decode((sy_bytes){rest.bytes, length}) : 0;
        if (length == 1 || !valid) {
            length = 1;
            append_byte(out, (unsigned char)rest.bytes[0], is_prose);
        } else if (is_invisible(code)) {
            sy_buffer_format(out, "\\u{%x}", code);
        } else {
            sy_buffer_append(out, rest.bytes, length);
        }
        rest = sy_bytes_after(rest, length);
    }
    sy_buffer_append_string(out, is_cut ? ELLIPSIS : "");
}

sy_bytes sy_text_prefix(sy_bytes text, size_t maximum) {
    if (text.length <= maximum) {
        return text;
    }
    size_t length = maximum;
    while (length > 0 && maximum - length < LONGEST_CHARACTER - 1 &&
           sy_is_continuation(text.bytes[length])) {
        length--;
    }
    return (sy_bytes){text.bytes, length};
}

void sy_append_excerpt(sy_buffer *out, sy_bytes text, size_t offset) {
    size_t start = offset > BYTES_BEFORE ? sy_text_prefix(text, offset - BYTES_BEFORE).length : 0;
    sy_buffer_append_string(out, start > 0 ? ELLIPSIS : "");
    append_visibly(out, sy_bytes_after(text, start), offset - start + BYTES_AFTER, false);
}

void sy_append_message(sy_buffer *out, sy_bytes text, size_t maximum) {
    append_visibly(out, text, maximum, true);
}
