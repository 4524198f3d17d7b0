#include "client/support/text.h"

#include "client/support/complaint.h"

#include <iconv.h>

static bool starts_with(const sy_buffer *text, const char *mark) {
    return text->length >= strlen(mark) && memcmp(text->bytes, mark, strlen(mark)) == 0;
}

static bool decode_utf16(sy_buffer *text, const char *name) {
    sy_buffer decoded = {0};
    size_t room = text->length / 2 * 3;
    char *output = sy_buffer_reserve(&decoded, room);
    if (output == NULL) {
        return SY_OUT_OF_MEMORY();
    }
    char *input = text->bytes;
    size_t left = text->length;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter != (iconv_t)-1) {
        iconv(converter, &input, &left, &output, &room);
        iconv_close(converter);
    }
    decoded.length = (size_t)(output - decoded.bytes);
    sy_buffer_free(text);
    *text = decoded;
    return left == 0 ||
           SY_COMPLAIN(EX_DATAERR,
                       "%s starts as UTF-16 but cannot be read as that; save it as UTF-8", name);
}

bool sy_text_decode(sy_buffer *text, const char *name) {
    if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF")) {
        return decode_utf16(text, name);
    }
    if (starts_with(text, "\xEF\xBB\xBF")) {
        sy_buffer_consume(text, 3);
    }
    return true;
}

void sy_text_tidy_lines(sy_buffer *text) {
    if (text->length == 0 || memchr(text->bytes, '\0', text->length) != NULL) {
        return;
    }
    /* A CR alone ends a line only where no LF does. */
    bool has_feeds = memchr(text->bytes, '\n', text->length) != NULL;
    size_t kept = 0;
    for (size_t index = 0; index < text->length; index++) {
        char byte = text->bytes[index];
        bool before_feed = index + 1 == text->length || text->bytes[index + 1] == '\n';
        if (byte == '\r' && !has_feeds) {
            text->bytes[kept++] = '\n';
        } else if (byte != '\r' || !before_feed) {
            text->bytes[kept++] = byte;
        }
    }
    text->length = kept;
    if (text->bytes[kept - 1] != '\n') {
        sy_buffer_append_string(text, "\n");
    }
}

sy_bytes sy_take_line(sy_bytes *text) {
    const char *end = memchr(text->bytes, '\n', text->length);
    sy_bytes line = {text->bytes, end != NULL ? (size_t)(end - text->bytes) : text->length};
    size_t taken = line.length + (end != NULL);
    *text = (sy_bytes){text->bytes + taken, text->length - taken};
    return line;
}
