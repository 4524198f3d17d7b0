/* The assembly scanner, which cuts a source into lines and tokens, and the rules for names and
 * literals, which the disassembler uses too. Tokens point into the source, which must outlive
 * them. */
#pragma once

#include "vm/stack/bytecode/builder.h"
#include "vm/stack/bytecode/writer.h"

typedef enum {
    SY_ASM_END, /* of the line, or where its comment starts */
    SY_ASM_WORD,
    SY_ASM_STRING, /* with its quotes and escapes */
    SY_ASM_UNTERMINATED_STRING,
    SY_ASM_COLON,
} sy_asm_token_kind;

typedef struct {
    sy_asm_token_kind kind;
    sy_text text;
    sy_place place;
} sy_asm_token;

typedef struct {
    const char *next;
    const char *end;
    sy_place place; /* of `next` */
} sy_asm_scanner;

/* Returns the line's next token. At the end of the line it keeps returning SY_ASM_END. */
sy_asm_token sy_asm_scan(sy_asm_scanner *scanner);
/* Moves to the start of the next line, or returns false if there is none. */
bool sy_asm_next_line(sy_asm_scanner *scanner);

/* Whether the text can stand as a name without quotes. */
bool sy_asm_is_name(sy_text text);
/* A label follows the rules for a name, but may also start with a digit. */
bool sy_asm_is_label(sy_text text);

/* Whether the text is written as an int, however large. */
bool sy_asm_looks_like_int(sy_text text);
bool sy_asm_parse_int(sy_text text, int64_t *value);
bool sy_asm_parse_float(sy_text text, double *value);

/* Writes a string token's bytes. On a bad escape, sets *escape to it and returns false. */
bool sy_asm_unquote(sy_text token, sy_writer *bytes, sy_text *escape);
/* Whether the byte always stands for itself between double quotes. */
static inline bool sy_asm_is_plain(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Writes the bytes as a string token, which is valid UTF-8 with no control characters. */
void sy_asm_quote(sy_text bytes, sy_writer *token);
