/* Text as editors on any system save it, and words in it. */
#ifndef SY_CLIENT_TEXT_H
#define SY_CLIENT_TEXT_H

#include "protocol/base/buffer.h"

/* Drops a byte-order mark, and turns the text into UTF-8 if the mark says that it is UTF-16. */
bool sy_text_decode(sy_buffer *text, const char *name);

/* Ends every line, the last too, with LF. What holds a NUL is not text, and stays as it is. */
void sy_text_tidy_lines(sy_buffer *text);

/* The words end with NULL, whose place is that of a word which is not among them. */
size_t sy_place_among(const char *word, const char *const *words);
bool sy_is_among(const char *word, const char *const *words);

#endif
