/* CSV that a spreadsheet opens with its text as it was. */
#ifndef SY_PROTOCOL_BASE_SPREADSHEET_H
#define SY_PROTOCOL_BASE_SPREADSHEET_H

#include "protocol/base/buffer.h"

/* One quoted field, behind an apostrophe if a spreadsheet would run or alter it. */
void sy_spreadsheet_text(sy_buffer *out, const char *text);

/* Gives a finished file a byte-order mark if it needs one: without, Excel garbles all but ASCII. */
void sy_spreadsheet_finish(sy_buffer *file);

#endif
