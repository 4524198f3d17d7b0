/* The table of syntax that beginners bring from other languages, with the hint for each. */
#pragma once

/* A pattern is a run of tokens on one line, which must include the token that has the error. Its
 * elements are separated by spaces, and each is one of these:
 *
 *     let|const               a token with one of these spellings
 *     NAME, NUMBER, STRING    any token of that kind
 *     BAR                     the character |
 *     ANY                     any token, even one on a later line
 *     START                   no token, but the start of the statement
 *     ERROR                   no token, but the place just before the one that has the error
 *     ...                     any number of tokens
 *
 * A $ in the hint stands for the variable, field or item that is written next to the pattern. */
typedef struct {
    const char *pattern;
    const char *hint;
} sy_lox_mistake;

/* The first row that matches is used. A row with no pattern ends the table. */
extern const sy_lox_mistake sy_lox_mistakes[];
