/* The Lox scanner, which hands out one token at a time. A scanner and its tokens point into the
 * source, which must outlive them. A scanner may be copied in order to look ahead. */
#pragma once

#include "vm/stack/bytecode/builder.h"

/* clang-format off */
typedef enum {
    SY_TOKEN_END, SY_TOKEN_UNEXPECTED, SY_TOKEN_UNTERMINATED_STRING,
    SY_TOKEN_IDENTIFIER, SY_TOKEN_STRING, SY_TOKEN_NUMBER,

    SY_TOKEN_LEFT_PAREN, SY_TOKEN_RIGHT_PAREN, SY_TOKEN_LEFT_BRACE, SY_TOKEN_RIGHT_BRACE,
    SY_TOKEN_LEFT_BRACKET, SY_TOKEN_RIGHT_BRACKET, SY_TOKEN_COMMA, SY_TOKEN_DOT,
    SY_TOKEN_SEMICOLON, SY_TOKEN_PLUS, SY_TOKEN_MINUS, SY_TOKEN_STAR, SY_TOKEN_SLASH,
    SY_TOKEN_PERCENT, SY_TOKEN_BANG, SY_TOKEN_BANG_EQUAL, SY_TOKEN_EQUAL, SY_TOKEN_EQUAL_EQUAL,
    SY_TOKEN_LESS, SY_TOKEN_LESS_EQUAL, SY_TOKEN_GREATER, SY_TOKEN_GREATER_EQUAL,

    SY_TOKEN_AND, SY_TOKEN_ELSE, SY_TOKEN_FALSE, SY_TOKEN_NIL, SY_TOKEN_OR, SY_TOKEN_SUPER,
    SY_TOKEN_THIS, SY_TOKEN_TRUE,

    /* The remaining keywords each begin a statement. */
    SY_TOKEN_BREAK, SY_TOKEN_CLASS, SY_TOKEN_CONTINUE, SY_TOKEN_FOR, SY_TOKEN_FUN, SY_TOKEN_IF,
    SY_TOKEN_PRINT, SY_TOKEN_RETURN, SY_TOKEN_VAR, SY_TOKEN_WHILE,

    SY_TOKEN_KIND_COUNT
} sy_token_kind;
/* clang-format on */

typedef struct {
    sy_token_kind kind;
    sy_text text;
    sy_place place; /* For a string of several lines, this is the start of its last line. */
    sy_place start; /* of its first character */
} sy_lox_token;

typedef struct {
    const char *next;
    const char *end;
    uint32_t line;
    /* The start of the line, plus one for each UTF-8 continuation byte on it so far. Subtracting
     * this gives a column in characters, however long the line is. */
    const char *column_origin;
    char line_end;
} sy_scanner;

sy_scanner sy_scanner_over(sy_text source);
sy_lox_token sy_scan(sy_scanner *scanner);

static inline bool sy_token_begins_statement(sy_token_kind kind) {
    return kind >= SY_TOKEN_BREAK;
}
