/* Writes CSV that a spreadsheet opens without running or changing its text. Any thread may call
 * it. */
#pragma once

#include "protocol/base/buffer.h"

/* Appends one quoted field, with an apostrophe first if a spreadsheet would run or alter it. */
void sy_spreadsheet_text(sy_buffer *out, const char *text);

/* Gives a finished file a byte-order mark unless it is all ASCII. Excel would garble it
 * otherwise. */
void sy_spreadsheet_finish(sy_buffer *file);
