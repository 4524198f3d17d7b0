/* Guesses which known word a misspelt one was meant to be. A guess borrows its texts. */
#pragma once

#include "vm/support/base.h"

/* Set `word`, zero the rest, and offer each candidate. `best` stays empty if none is close. */
typedef struct {
    sy_text word;
    sy_text best;
    size_t distance;
} sy_guess;

void sy_guess_consider(sy_guess *guess, sy_text candidate);

/* The most work that one candidate can take, in cells of the edit-distance table. */
size_t sy_guess_work(sy_text word);
