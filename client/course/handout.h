/* Writing out new tokens, which the server shows once and cannot show again. */
#ifndef SY_CLIENT_HANDOUT_H
#define SY_CLIENT_HANDOUT_H

#include "protocol/base/buffer.h"

typedef struct {
    const char *path; /* "-" for standard output */
    int descriptor;
} sy_handout;

/* Comes before the tokens are asked for. Makes a private file, and never replaces one. */
bool sy_handout_open(sy_handout *handout);
/* If the text cannot be written there, this complains and puts it somewhere else. */
bool sy_handout_finish(sy_handout *handout, sy_bytes text);
/* For when there turned out to be no tokens. */
void sy_handout_cancel(sy_handout *handout);

#endif
