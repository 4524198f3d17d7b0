#include "server/judge/tokens.h"

#include <math.h>
#include <stdlib.h>

static bool is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static sy_bytes take(sy_bytes *text, size_t length) {
    sy_bytes piece = {text->bytes, length};
    *text = sy_bytes_after(*text, length);
    return piece;
}

static sy_bytes take_run(sy_bytes *text, bool of_space) {
    size_t length = 0;
    while (length < text->length && is_space(text->bytes[length]) == of_space) {
        length++;
    }
    return take(text, length);
}

sy_bytes sy_take_space(sy_bytes *text) {
    return take_run(text, true);
}

sy_bytes sy_take_token(sy_bytes *text) {
    return take_run(text, false);
}

sy_bytes sy_trim_end(sy_bytes text) {
    while (text.length > 0 && is_space(text.bytes[text.length - 1])) {
        text.length--;
    }
    return text;
}

size_t sy_count_newlines(sy_bytes text) {
    size_t count = 0;
    for (size_t index = 0; index < text.length; index++) {
        count += text.bytes[index] == '\n';
    }
    return count;
}

bool sy_token_number(sy_bytes token, sy_buffer *scratch, double *number) {
    scratch->length = 0;
    sy_buffer_append(scratch, token.bytes, token.length);
    const char *text = sy_buffer_string(scratch);
    if (text == NULL || token.length == 0) {
        return false;
    }
    char *end = NULL;
    *number = strtod(text, &end);
    return end == text + token.length && isfinite(*number);
}
