/* Writes new tokens to a file or to standard output. The server shows a token only once, so these
 * functions take care that none is lost. */
#pragma once

#include "protocol/base/buffer.h"

typedef struct {
    const char *path; /* "-" for standard output */
    int descriptor;
} sy_token_output;

/* Call it before asking for the tokens. It makes a private file, and refuses to replace one. */
bool sy_token_output_open(sy_token_output *output);
/* Writes the text. If that fails, it complains and saves the text somewhere else. */
bool sy_token_output_finish(sy_token_output *output, sy_bytes text);
/* Removes the file again, when there turned out to be no tokens. */
void sy_token_output_cancel(sy_token_output *output);
