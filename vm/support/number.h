/* Numbers to text and back, whatever the locale. */
#ifndef SY_SUPPORT_NUMBER_H
#define SY_SUPPORT_NUMBER_H

#include "vm/support/base.h"

#define SY_NUMBER_TEXT_BYTES 32
#define SY_MAXIMUM_DECIMALS 100
/* A sign, 309 digits, the decimals, and room for the C library's own point and terminator. */
#define SY_FIXED_TEXT_BYTES (SY_MAXIMUM_DECIMALS + 332)

/* Each writes no terminator, and returns the length. */
size_t sy_format_int(int64_t value, char text[SY_NUMBER_TEXT_BYTES]);
/* Whole values below 1e21 as plain digits; "nan", "inf" and "-inf"; otherwise the shortest text
 * that reads back the same. */
size_t sy_format_float(double value, char text[SY_NUMBER_TEXT_BYTES]);
/* Rounded exactly to that many decimals, ties to even, as "%.*f" does. */
size_t sy_format_fixed(double value, int decimals, char text[SY_FIXED_TEXT_BYTES]);
/* Whether sy_format_fixed can work in one machine word. It is far slower when it cannot. */
bool sy_fixed_is_quick(double value, int decimals);

/* All of the text must be an optional sign and decimal digits, within 64 bits. */
bool sy_parse_int(sy_text text, int64_t *value);
/* All of the text must be an optional sign, digits with an optional point, and an optional
 * exponent. Gives the nearest float, in time linear in the text. */
bool sy_parse_float(sy_text text, double *value);

#endif
