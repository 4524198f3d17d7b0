#include "protocol/json/strings.h"

#include "protocol/base/encoding.h"
#include "protocol/json/plain.h"

#include <ctype.h>

typedef struct {
    size_t number;
    size_t length;
} place;

const char *sy_json_closing_quote(const char *quote, const char *end) {
    for (;;) {
        quote = memchr(quote + 1, '"', (size_t)(end - quote - 1));
        if (quote == NULL) {
            return end - 1;
        }
        const char *backslashes = quote;
        while (backslashes[-1] == '\\') {
            backslashes--;
        }
        if ((quote - backslashes) % 2 == 0) {
            return quote;
        }
    }
}

/* Many writers spell all that is not ASCII as \uXXXX. Surrogates are left to jansson. */
static char *decode_character(char *room, const char *digits) {
    unsigned code = 0;
    for (size_t index = 0; index < 4; index++) {
        char digit = digits[index];
        if (!isxdigit((unsigned char)digit)) {
            return NULL; /* at the closing quotation mark, if not before */
        }
        code = code * 16 + (digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10);
    }
    if (code < 0x80) {
        *room++ = (char)code;
        return room;
    }
    if (code >= 0x800) {
        *room++ = (char)(0xE0 | code >> 12);
    }
    *room++ = (char)(code >= 0x800 ? 0x80 | (code >> 6 & 0x3F) : 0xC0 | code >> 6);
    *room++ = (char)(0x80 | (code & 0x3F));
    return code >= 0xD800 && code < 0xE000 ? NULL : room;
}

/* Decodes what lies between two quotation marks. Returns the end of what it wrote, or NULL. */
static char *decode(char *room, const char *next, const char *end) {
    static const char escaped[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                      ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    while (next < end) {
        if (end - next > SY_JSON_WORD_BYTES) {
            memcpy(room, next, SY_JSON_WORD_BYTES);
            size_t plain = sy_json_plain_prefix(next);
            room += plain;
            next += plain;
        }
        bool valid = true;
        if (sy_json_is_plain((unsigned char)*next)) {
            *room++ = *next++;
        } else if (*next == '\\' && next[1] == 'u') {
            room = decode_character(room, next + 2);
            valid = room != NULL;
            next += valid ? strlen("\\uXXXX") : 0;
        } else if (*next == '\\') {
            valid = (*room++ = escaped[(unsigned char)next[1]]) != '\0';
            next += 2;
        } else {
            size_t length = sy_utf8_next((sy_bytes){next, (size_t)(end - next)}, &valid);
            valid &= length > 1;
            room = mempcpy(room, next, length);
            next += length;
        }
        if (!valid) {
            return NULL;
        }
    }
    return room;
}

static bool lift(sy_lifted_strings *lifted, size_t number, const char *first, const char *end) {
    char *room = sy_buffer_reserve(&lifted->decoded, (size_t)(end - first));
    const char *written = room == NULL ? NULL : decode(room, first, end);
    if (written == NULL) {
        return false;
    }
    place found = {number, (size_t)(written - room)};
    lifted->decoded.length += found.length;
    sy_buffer_append(&lifted->places, &found, sizeof found);
    return true;
}

static bool is_followed_by_colon(const char *closing, const char *end) {
    const char *next = closing + 1;
    while (next < end && (*next == ' ' || *next == '\n' || *next == '\r' || *next == '\t')) {
        next++;
    }
    return next < end && *next == ':';
}

bool sy_json_lift_strings(sy_bytes text, sy_lifted_strings *lifted) {
    const char *end = text.bytes + text.length;
    const char *copied = text.bytes;
    size_t number = 0;
    for (const char *next = text.bytes; (next = memchr(next, '"', (size_t)(end - next))) != NULL;) {
        const char *first = next + 1;
        const char *closing = sy_json_closing_quote(next, end);
        next = closing + 1;
        if (is_followed_by_colon(closing, end)) {
            continue;
        }
        number++;
        if (closing - first >= SY_LONG_JSON_STRING_BYTES && next < end &&
            lift(lifted, number, first, closing)) {
            sy_buffer_append(&lifted->rest, copied, (size_t)(first - copied));
            copied = closing;
        }
    }
    if (copied != text.bytes) {
        sy_buffer_append(&lifted->rest, copied, (size_t)(end - copied));
    }
    return !lifted->rest.failed && !lifted->decoded.failed && !lifted->places.failed;
}

typedef struct {
    size_t number;
    sy_bytes decoded;
    sy_bytes places;
} restoring;

static bool restore_string(json_t *string, restoring *state) {
    place next;
    memcpy(&next, state->places.bytes, sizeof next);
    if (++state->number != next.number) {
        return true;
    }
    const char *bytes = state->decoded.bytes;
    state->decoded = sy_bytes_after(state->decoded, next.length);
    state->places = sy_bytes_after(state->places, sizeof next);
    return json_string_setn_nocheck(string, bytes, next.length) == 0;
}

/* jansson keeps an object's members in the order of the text, and bounds the depth. */
static bool restore(json_t *value, restoring *state) {
    if (state->places.length == 0) {
        return true;
    }
    bool restored = !json_is_string(value) || restore_string(value, state);
    for (size_t index = 0; restored && index < json_array_size(value); index++) {
        restored = restore(json_array_get(value, index), state);
    }
    for (void *member = json_object_iter(value); restored && member != NULL;
         member = json_object_iter_next(value, member)) {
        restored = restore(json_object_iter_value(member), state);
    }
    return restored;
}

bool sy_json_restore_strings(json_t *root, const sy_lifted_strings *lifted) {
    restoring state = {0, sy_buffer_bytes(&lifted->decoded), sy_buffer_bytes(&lifted->places)};
    return restore(root, &state);
}

void sy_lifted_strings_free(sy_lifted_strings *lifted) {
    sy_buffer_free(&lifted->rest);
    sy_buffer_free(&lifted->decoded);
    sy_buffer_free(&lifted->places);
}
