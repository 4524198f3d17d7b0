/* Writing out new tokens, which the server shows once and cannot show again. */
#ifndef SY_CLIENT_TOKEN_OUTPUT_H
#define SY_CLIENT_TOKEN_OUTPUT_H

#include "protocol/base/buffer.h"

typedef struct {
    const char *path; /* "-" for standard output */
    int descriptor;
} sy_token_output;

/* Comes before the tokens are asked for. Makes a private file, and never replaces one. */
bool sy_token_output_open(sy_token_output *output);
/* If the text cannot be written there, this complains and puts it somewhere else. */
bool sy_token_output_finish(sy_token_output *output, sy_bytes text);
/* For when there turned out to be no tokens. */
void sy_token_output_cancel(sy_token_output *output);

#endif
