#include "vm/support/guess.h"

#include "vm/support/slices.h"

enum { LONGEST_GUESS = 40, MOST_EDITS = 3 };

/* Counts the insertions, deletions, changes and swaps of neighbouring letters that turn one word
 * into the other, ignoring letter case. */
static size_t edit_distance(sy_text left, sy_text right) {
    uint8_t edits[LONGEST_GUESS + 1][LONGEST_GUESS + 1] = {{0}};
    for (size_t row = 0; row <= left.length; row++) {
        for (size_t column = 0; column <= right.length; column++) {
            if (row == 0 || column == 0) {
                edits[row][column] = (uint8_t)(row + column);
                continue;
            }
            const char *from = left.bytes + row - 1;
            const char *to = right.bytes + column - 1;
            int fewest = SY_MIN(edits[row - 1][column], edits[row][column - 1]) + 1;
            fewest =
                SY_MIN(fewest, edits[row - 1][column - 1] + (sy_upper(*from) != sy_upper(*to)));
            if (row > 1 && column > 1 && sy_upper(*from) == sy_upper(to[-1]) &&
                sy_upper(from[-1]) == sy_upper(*to)) {
                fewest = SY_MIN(fewest, edits[row - 2][column - 2] + 1);
            }
            edits[row][column] = (uint8_t)fewest;
        }
    }
    return edits[left.length][right.length];
}

size_t sy_guess_work(sy_text word) {
    size_t length = SY_MIN(word.length, (size_t)LONGEST_GUESS) + MOST_EDITS;
    return length * length;
}

void sy_guess_consider(sy_guess *guess, sy_text candidate) {
    size_t longer = SY_MAX(guess->word.length, candidate.length);
    size_t most_edits = SY_MIN(guess->word.length / 3, (size_t)MOST_EDITS);
    if (longer > LONGEST_GUESS ||
        longer - SY_MIN(guess->word.length, candidate.length) > most_edits) {
        return;
    }
    size_t distance = edit_distance(guess->word, candidate);
    if (distance <= most_edits && (guess->best.length == 0 || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}
