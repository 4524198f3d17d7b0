/* Showing other people's text on a terminal. */
#ifndef SY_CLIENT_TERMINAL_H
#define SY_CLIENT_TERMINAL_H

#include "protocol/base/buffer.h"

#define SY_STYLE_PLAIN "\033[0m"
#define SY_STYLE_RED "\033[1;31m"
#define SY_STYLE_GREEN "\033[32m"
#define SY_STYLE_DIM "\033[2m"

/* Appends the text as valid UTF-8 on one line. Control characters, marks that reorder text and
 * stray bytes are spelt out, as in \x1B and \u202E; a tab becomes a space. */
void sy_append_harmless(sy_buffer *out, sy_bytes text);

/* The columns taken by text that sy_append_harmless made. */
size_t sy_display_width(sy_bytes text);

/* Whether the descriptor is a terminal whose user has not asked for plain text. */
bool sy_wants_colour(int descriptor);

/* Appends harmless text in the style, or plain when the style is NULL. */
void sy_append_styled(sy_buffer *out, const char *style, sy_bytes text);

#endif
