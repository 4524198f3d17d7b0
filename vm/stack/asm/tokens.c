#include "vm/stack/asm/tokens.h"

#include <math.h>
#include <strings.h>

#include "vm/support/number.h"
#include "vm/support/utf8.h"

/* Each escape's letter, at the same index as the byte it stands for. */
static const char escape_letters[] = "nrt\"\\'abefv";
static const char escaped_bytes[] = "\n\r\t\"\\'\a\b\033\f\v";
enum { ESCAPE_COUNT = sizeof escape_letters - 1, WRITTEN_ESCAPE_COUNT = 5 };

/* The length of the printable multi-byte character that starts the text, or 0. */
static size_t wide_character_length(const char *bytes, size_t available) {
    const uint32_t no_break_space = 0xA0;
    uint32_t code = 0;
    size_t length = sy_decode_wide_character((sy_text){bytes, available}, &code);
    return code > no_break_space ? length : 0;
}

/* ---- Scanning ---- */

static bool at_line_end(const sy_asm_scanner *scanner) {
    return scanner->next == scanner->end || *scanner->next == '\n' || *scanner->next == '\r';
}

static void step(sy_asm_scanner *scanner) {
    scanner->place.column += !sy_continues_character(*scanner->next++);
}

/* Code copied from a web page or a slide often has no-break spaces. */
static size_t space_length(const sy_asm_scanner *scanner) {
    char byte = *scanner->next;
    if (byte == ' ' || byte == '\t' || byte == ',' || byte == '\f' || byte == '\v') {
        return 1;
    }
    return byte == '\xC2' && scanner->end - scanner->next > 1 && scanner->next[1] == '\xA0' ? 2 : 0;
}

static bool at_word_end(const sy_asm_scanner *scanner) {
    return at_line_end(scanner) || space_length(scanner) > 0 || *scanner->next == ';' ||
           *scanner->next == ':' || *scanner->next == '"';
}

static sy_asm_token_kind scan_string(sy_asm_scanner *scanner, char quote) {
    while (!at_line_end(scanner)) {
        char byte = *scanner->next;
        step(scanner);
        if (byte == quote) {
            return SY_ASM_STRING;
        }
        if (byte == '\\' && !at_line_end(scanner)) {
            step(scanner);
        }
    }
    return SY_ASM_UNTERMINATED_STRING;
}

static sy_asm_token_kind scan_token(sy_asm_scanner *scanner) {
    if (at_line_end(scanner) || *scanner->next == ';') {
        return SY_ASM_END;
    }
    char first = *scanner->next;
    step(scanner);
    if (first == ':') {
        return SY_ASM_COLON;
    }
    if (first == '"' || first == '\'') {
        return scan_string(scanner, first);
    }
    while (!at_word_end(scanner)) {
        step(scanner);
    }
    return SY_ASM_WORD;
}

sy_asm_token sy_asm_scan(sy_asm_scanner *scanner) {
    while (!at_line_end(scanner) && space_length(scanner) > 0) {
        scanner->next += space_length(scanner);
        scanner->place.column++;
    }
    sy_asm_token token = {.text.bytes = scanner->next, .place = scanner->place};
    token.kind = scan_token(scanner);
    token.text.length = (size_t)(scanner->next - token.text.bytes);
    return token;
}

bool sy_asm_next_line(sy_asm_scanner *scanner) {
    while (!at_line_end(scanner)) {
        scanner->next++;
    }
    if (scanner->next == scanner->end) {
        return false;
    }
    if (*scanner->next++ == '\r' && scanner->next < scanner->end && *scanner->next == '\n') {
        scanner->next++;
    }
    scanner->place = (sy_place){scanner->place.line + 1, 1};
    return true;
}

/* ---- Names ---- */

bool sy_asm_is_label(sy_text text) {
    for (size_t index = 0; index < text.length;) {
        char byte = text.bytes[index];
        bool plain =
            sy_is_letter(byte) || sy_is_digit(byte) || byte == '_' || byte == '.' || byte == '$';
        size_t length = plain ? 1 : wide_character_length(text.bytes + index, text.length - index);
        if (length == 0) {
            return false;
        }
        index += length;
    }
    return text.length > 0;
}

bool sy_asm_is_name(sy_text text) {
    return sy_asm_is_label(text) && !sy_is_digit(text.bytes[0]);
}

/* ---- Numbers ---- */

static sy_text without_sign(sy_text text) {
    return sy_text_after(text, text.length > 0 && (text.bytes[0] == '-' || text.bytes[0] == '+'));
}

static bool is_hexadecimal(sy_text digits) {
    return digits.length > 2 && digits.bytes[0] == '0' && (digits.bytes[1] | 0x20) == 'x';
}

static bool parse_hexadecimal(sy_text digits, uint64_t *value) {
    *value = 0;
    for (size_t index = 0; index < digits.length; index++) {
        char byte = digits.bytes[index];
        int digit = sy_is_digit(byte) ? byte - '0' : (byte | 0x20) - 'a' + 10;
        if ((!sy_is_digit(byte) && (digit < 10 || digit > 15)) || *value >> 60 != 0) {
            return false;
        }
        *value = *value << 4 | (uint64_t)digit;
    }
    return digits.length > 0;
}

bool sy_asm_looks_like_int(sy_text text) {
    sy_text digits = without_sign(text);
    size_t index = 0;
    while (index < digits.length && sy_is_digit(digits.bytes[index])) {
        index++;
    }
    return is_hexadecimal(digits) || (index > 0 && index == digits.length);
}

bool sy_asm_parse_int(sy_text text, int64_t *value) {
    sy_text digits = without_sign(text);
    if (!is_hexadecimal(digits)) {
        return sy_parse_int(text, value);
    }
    /* Without a sign, hexadecimal is a pattern of up to 64 bits. */
    bool negative = text.bytes[0] == '-';
    uint64_t bits;
    if (!parse_hexadecimal(sy_text_after(digits, 2), &bits) ||
        (negative && bits > (uint64_t)1 << 63)) {
        return false;
    }
    *value = (int64_t)(negative ? 0 - bits : bits);
    return true;
}

bool sy_asm_parse_float(sy_text text, double *value) {
    sy_text word = without_sign(text);
    if (word.length == 3 && strncasecmp(word.bytes, "nan", 3) == 0) {
        *value = NAN;
        return true;
    }
    if (word.length == 3 && strncasecmp(word.bytes, "inf", 3) == 0) {
        *value = text.bytes[0] == '-' ? -INFINITY : INFINITY;
        return true;
    }
    return sy_parse_float(text, value) && isfinite(*value);
}

/* ---- Strings ---- */

static bool write_character(uint64_t code, sy_writer *bytes) {
    if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
        return false;
    }
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    sy_write_byte(bytes, (uint8_t)(leads[following] | code >> (6 * following)));
    while (following-- > 0) {
        sy_write_byte(bytes, (uint8_t)(0x80 | (code >> (6 * following) & 0x3F)));
    }
    return true;
}

static bool is_octal(char byte) {
    return byte >= '0' && byte <= '7';
}

/* Reads the escape that starts `rest`, which holds at least its letter, and sets its length. */
static bool read_escape(sy_text rest, sy_writer *bytes, size_t *length) {
    char letter = rest.bytes[1];
    uint64_t code = 0;
    if (is_octal(letter)) {
        for (*length = 1; *length < SY_MIN(rest.length, 4) && is_octal(rest.bytes[*length]);) {
            code = code * 8 + (uint64_t)(rest.bytes[(*length)++] - '0');
        }
        sy_write_byte(bytes, (uint8_t)code);
        return code <= UINT8_MAX;
    }
    if (letter == 'x' || letter == 'u' || letter == 'U') {
        size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
        *length = SY_MIN(2 + digits, rest.length);
        if (*length < 2 + digits || !parse_hexadecimal((sy_text){rest.bytes + 2, digits}, &code)) {
            return false;
        }
        if (letter != 'x') {
            return write_character(code, bytes);
        }
        sy_write_byte(bytes, (uint8_t)code);
        return true;
    }
    *length = 1 + SY_MAX(wide_character_length(rest.bytes + 1, rest.length - 1), 1);
    const char *known = memchr(escape_letters, letter, ESCAPE_COUNT);
    if (known != NULL) {
        sy_write_byte(bytes, (uint8_t)escaped_bytes[known - escape_letters]);
    }
    return known != NULL;
}

bool sy_asm_unquote(sy_text token, sy_writer *bytes, sy_text *escape) {
    sy_text rest = {token.bytes + 1, token.length - 2};
    for (;;) {
        const char *backslash = memchr(rest.bytes, '\\', rest.length);
        size_t plain = backslash == NULL ? rest.length : (size_t)(backslash - rest.bytes);
        sy_write_bytes(bytes, rest.bytes, plain);
        if (backslash == NULL) {
            return true;
        }
        rest = sy_text_after(rest, plain);
        escape->bytes = backslash;
        if (!read_escape(rest, bytes, &escape->length)) {
            return false;
        }
        rest = sy_text_after(rest, escape->length);
    }
}

static void write_escape(uint8_t byte, sy_writer *token) {
    static const char digits[] = "0123456789abcdef";
    const char *known = memchr(escaped_bytes, byte, WRITTEN_ESCAPE_COUNT);
    sy_write_byte(token, '\\');
    if (known != NULL) {
        sy_write_byte(token, (uint8_t)escape_letters[known - escaped_bytes]);
    } else {
        char escape[] = {'x', digits[byte >> 4], digits[byte & 0xF]};
        sy_write_bytes(token, escape, sizeof escape);
    }
}

void sy_asm_quote(sy_text bytes, sy_writer *token) {
    sy_write_byte(token, '"');
    while (bytes.length > 0) {
        uint8_t byte = (uint8_t)bytes.bytes[0];
        bool plain = sy_asm_is_plain(bytes.bytes[0]);
        size_t length = plain ? 1 : wide_character_length(bytes.bytes, bytes.length);
        if (length == 0) {
            write_escape(byte, token);
        }
        sy_write_bytes(token, bytes.bytes, length);
        bytes = sy_text_after(bytes, SY_MAX(length, 1));
    }
    sy_write_byte(token, '"');
}
