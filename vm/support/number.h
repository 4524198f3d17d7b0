/* Converts numbers to text and back, in the same way in every locale. These functions keep no
 * state, and write only to the caller's array. */
#pragma once

#include "vm/support/base.h"

#define SY_NUMBER_TEXT_BYTES 32
#define SY_MAXIMUM_DECIMALS 100
/* A sign, 309 digits, the decimals, and room for the C library's own point and terminator. */
#define SY_FIXED_TEXT_BYTES (SY_MAXIMUM_DECIMALS + 332)

/* Each writes no terminator, and returns the length. */
size_t sy_format_int(int64_t value, char text[SY_NUMBER_TEXT_BYTES]);
/* Writes a whole value below 1e21 as plain digits, and "nan", "inf" or "-inf" as such. Any other
 * value gets the shortest text that reads back as the same float. */
size_t sy_format_float(double value, char text[SY_NUMBER_TEXT_BYTES]);
/* Rounds exactly to that many decimals, with ties to even, as "%.*f" does. */
size_t sy_format_fixed(double value, int decimals, char text[SY_FIXED_TEXT_BYTES]);
/* Whether sy_format_fixed can work in one machine word. It is far slower when it cannot. */
bool sy_fixed_is_quick(double value, int decimals);

/* All of the text must be an optional sign and decimal digits, within 64 bits. */
bool sy_parse_int(sy_text text, int64_t *value);
/* All of the text must be an optional sign, digits with an optional point, and an optional
 * exponent. Gives the nearest float, in time linear in the text. */
bool sy_parse_float(sy_text text, double *value);
