#include "protocol/json_writer.h"

#include "protocol/encoding.h"

#include <stdio.h>
#include <stdlib.h>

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
    sy_json_name(out, name);
    sy_buffer_append_string(out, "\"");
    sy_buffer_append_decimal(out, (uint64_t)id);
    sy_buffer_append_string(out, "\"");
}

void sy_json_raw(sy_buffer *out, const char *name, sy_bytes json) {
    sy_json_name(out, name);
    sy_buffer_append(out, json.bytes, json.length);
}

void sy_json_flag(sy_buffer *out, const char *name, bool value) {
    sy_json_name(out, name);
    sy_buffer_append_string(out, value ? "true" : "false");
}

static void write_escape(sy_buffer *out, unsigned char byte) {
    static const char letters[] = {
        ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    static const char hexadecimal[] = "0123456789abcdef";
    if (letters[byte] != '\0') {
        sy_buffer_append(out, (char[]){'\\', letters[byte]}, 2);
    } else {
        sy_buffer_append_string(out, "\\u00");
        sy_buffer_append(out, (char[]){hexadecimal[byte >> 4], hexadecimal[byte & 15]}, 2);
    }
}

bool sy_json_text(sy_buffer *out, const char *name, sy_bytes text) {
    bool all_valid = true;
    sy_json_name(out, name);
    sy_buffer_append_string(out, "\"");
    size_t plain = 0; /* leading bytes of text that stand for themselves */
    while (plain < text.length) {
        unsigned char byte = (unsigned char)text.bytes[plain];
        bool valid = true;
        size_t length = byte < 0x80 ? 1 : sy_utf8_next(sy_bytes_after(text, plain), &valid);
        if (valid && byte >= ' ' && byte != '"' && byte != '\\') {
            plain += length;
            continue;
        }
        sy_buffer_append(out, text.bytes, plain);
        if (valid) {
            write_escape(out, byte);
        } else {
            sy_buffer_append_string(out, SY_REPLACEMENT_CHARACTER);
            all_valid = false;
        }
        text = sy_bytes_after(text, plain + length);
        plain = 0;
    }
    sy_buffer_append(out, text.bytes, plain);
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

void sy_json_base64(sy_buffer *out, const char *name, sy_bytes bytes) {
    sy_json_name(out, name);
    sy_buffer_append_string(out, "\"");
    sy_base64_encode(out, bytes);
    sy_buffer_append_string(out, "\"");
}

void sy_json_bytes(sy_buffer *out, const char *text_name, const char *base64_name, sy_bytes bytes) {
    if (sy_utf8_is_valid(bytes)) {
        sy_json_text(out, text_name, bytes);
    } else {
        sy_json_base64(out, base64_name, bytes);
    }
}
