#include "vm/stack/lox/scanner.h"

#include "vm/support/slices.h"

typedef struct {
    char spelling[sizeof "continue"];
    uint8_t length;
    uint8_t kind;
} keyword;

#define KEYWORD(spelling, kind) \
    { spelling, sizeof(spelling) - 1, SY_TOKEN_##kind }

/* The keywords, indexed by their first letter. At most three share one. */
static const keyword keywords['z' - 'a' + 1][3] = {
    [0] = {KEYWORD("and", AND)},
    ['b' - 'a'] = {KEYWORD("break", BREAK)},
    ['c' - 'a'] = {KEYWORD("class", CLASS), KEYWORD("continue", CONTINUE)},
    ['e' - 'a'] = {KEYWORD("else", ELSE)},
    ['f' - 'a'] = {KEYWORD("false", FALSE), KEYWORD("for", FOR), KEYWORD("fun", FUN)},
    ['i' - 'a'] = {KEYWORD("if", IF)},
    ['n' - 'a'] = {KEYWORD("nil", NIL)},
    ['o' - 'a'] = {KEYWORD("or", OR)},
    ['p' - 'a'] = {KEYWORD("print", PRINT)},
    ['r' - 'a'] = {KEYWORD("return", RETURN)},
    ['s' - 'a'] = {KEYWORD("super", SUPER)},
    ['t' - 'a'] = {KEYWORD("this", THIS), KEYWORD("true", TRUE)},
    ['v' - 'a'] = {KEYWORD("var", VAR)},
    ['w' - 'a'] = {KEYWORD("while", WHILE)},
};

/* The token that each byte makes alone, and the one that it makes with an '=' after it.
 * SY_TOKEN_END means that it makes none. */
static const struct {
    uint8_t alone;
    uint8_t with_equal;
} punctuation[UINT8_MAX + 1] = {
    ['('] = {.alone = SY_TOKEN_LEFT_PAREN},
    [')'] = {.alone = SY_TOKEN_RIGHT_PAREN},
    ['{'] = {.alone = SY_TOKEN_LEFT_BRACE},
    ['}'] = {.alone = SY_TOKEN_RIGHT_BRACE},
    ['['] = {.alone = SY_TOKEN_LEFT_BRACKET},
    [']'] = {.alone = SY_TOKEN_RIGHT_BRACKET},
    [','] = {.alone = SY_TOKEN_COMMA},
    ['.'] = {.alone = SY_TOKEN_DOT},
    [';'] = {.alone = SY_TOKEN_SEMICOLON},
    ['+'] = {.alone = SY_TOKEN_PLUS},
    ['-'] = {.alone = SY_TOKEN_MINUS},
    ['*'] = {.alone = SY_TOKEN_STAR},
    ['/'] = {.alone = SY_TOKEN_SLASH},
    ['%'] = {.alone = SY_TOKEN_PERCENT},
    ['!'] = {SY_TOKEN_BANG, SY_TOKEN_BANG_EQUAL},
    ['='] = {SY_TOKEN_EQUAL, SY_TOKEN_EQUAL_EQUAL},
    ['<'] = {SY_TOKEN_LESS, SY_TOKEN_LESS_EQUAL},
    ['>'] = {SY_TOKEN_GREATER, SY_TOKEN_GREATER_EQUAL},
};

sy_scanner sy_scanner_over(sy_text source) {
    /* A file with no LF ends its lines with CR. Otherwise its first comment would never end. */
    bool has_line_feed = source.length > 0 && memchr(source.bytes, '\n', source.length) != NULL;
    return (sy_scanner){source.bytes, source.bytes + source.length, 1, source.bytes,
                        has_line_feed ? '\n' : '\r'};
}

static bool begins_name(int byte) {
    return sy_is_letter(byte) || byte == '_';
}

/* Returns the byte that lies `ahead` bytes on, or -1 past the end of the source. */
static int peek(const sy_scanner *scanner, ptrdiff_t ahead) {
    return scanner->end - scanner->next > ahead ? (uint8_t)scanner->next[ahead] : -1;
}

/* Moves past one byte, and keeps the line and column up to date. */
static void step(sy_scanner *scanner) {
    char byte = *scanner->next++;
    if (byte == scanner->line_end) {
        scanner->line++;
        scanner->column_origin = scanner->next;
    } else if (sy_continues_character(byte)) {
        scanner->column_origin++;
    }
}

static void step_until(sy_scanner *scanner, char stop) {
    while (scanner->next < scanner->end && *scanner->next != stop) {
        step(scanner);
    }
}

static void skip_blanks(sy_scanner *scanner) {
    for (;;) {
        int byte = peek(scanner, 0);
        if (byte == ' ' || byte == '\t') {
            scanner->next++;
        } else if (byte == '\n' || byte == '\r') {
            step(scanner);
        } else if (byte == '/' && peek(scanner, 1) == '/') {
            step_until(scanner, scanner->line_end);
        } else {
            return;
        }
    }
}

static sy_token_kind scan_word(sy_scanner *scanner) {
    const char *start = scanner->next;
    while (begins_name(peek(scanner, 0)) || sy_is_digit(peek(scanner, 0))) {
        scanner->next++;
    }
    size_t length = (size_t)(scanner->next - start);
    if (*start >= 'a') {
        for (size_t index = 0; index < SY_COUNT_OF(keywords[0]); index++) {
            const keyword *candidate = &keywords[*start - 'a'][index];
            if (candidate->length == length && memcmp(candidate->spelling, start, length) == 0) {
                return candidate->kind;
            }
        }
    }
    return SY_TOKEN_IDENTIFIER;
}

static void skip_digits(sy_scanner *scanner) {
    while (sy_is_digit(peek(scanner, 0))) {
        scanner->next++;
    }
}

static sy_token_kind scan_number(sy_scanner *scanner) {
    skip_digits(scanner);
    if (peek(scanner, 0) == '.' && sy_is_digit(peek(scanner, 1))) {
        scanner->next++;
        skip_digits(scanner);
    }
    return SY_TOKEN_NUMBER;
}

static sy_token_kind scan_string(sy_scanner *scanner) {
    step_until(scanner, '"');
    if (scanner->next == scanner->end) {
        return SY_TOKEN_UNTERMINATED_STRING;
    }
    scanner->next++;
    return SY_TOKEN_STRING;
}

static sy_token_kind scan_token(sy_scanner *scanner) {
    int byte = peek(scanner, 0);
    if (byte < 0) {
        return SY_TOKEN_END;
    }
    if (begins_name(byte)) {
        return scan_word(scanner);
    }
    if (sy_is_digit(byte)) {
        return scan_number(scanner);
    }
    step(scanner);
    if (byte == '"') {
        return scan_string(scanner);
    }
    if (punctuation[byte].with_equal != SY_TOKEN_END && peek(scanner, 0) == '=') {
        scanner->next++;
        return punctuation[byte].with_equal;
    }
    return punctuation[byte].alone == SY_TOKEN_END ? SY_TOKEN_UNEXPECTED : punctuation[byte].alone;
}

sy_lox_token sy_scan(sy_scanner *scanner) {
    skip_blanks(scanner);
    const char *start = scanner->next;
    sy_place place = {scanner->line, (uint32_t)(start - scanner->column_origin) + 1};
    sy_token_kind kind = scan_token(scanner);
    sy_place reported = scanner->line == place.line ? place : (sy_place){scanner->line, 1};
    return (sy_lox_token){kind, {start, (size_t)(scanner->next - start)}, reported, place};
}
