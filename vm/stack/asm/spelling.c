#include "vm/stack/asm/spelling.h"

#include <string.h>
#include <strings.h>

#define OWN_NAME(name, number, ...) {#name, number, SY_LITERAL_NONE},
#define ALIAS(name, opcode) \
    { #name, SY_OP_##opcode, SY_LITERAL_NONE }

/* clang-format off */
const sy_mnemonic sy_mnemonics[] = {
    SY_OPCODES(OWN_NAME)
    {"PUSH_INT", SY_OP_ICONST, SY_LITERAL_INT},
    {"PUSH_FLOAT", SY_OP_LOADCONST, SY_LITERAL_FLOAT},
    {"FCONST", SY_OP_LOADCONST, SY_LITERAL_FLOAT},
    {"PUSH_STRING", SY_OP_LOADCONST, SY_LITERAL_STRING},
    {"PUSH", SY_OP_LOADCONST, SY_LITERAL_ANY},
    ALIAS(NIL, PUSH_NIL),              ALIAS(TRUE, PUSH_TRUE),
    ALIAS(FALSE, PUSH_FALSE),          ALIAS(DROP, POP),
    ALIAS(JMP, JUMP),                  ALIAS(GOTO, JUMP),
    ALIAS(JZ, JUMPIFZERO),             ALIAS(JNZ, JUMPIFNONZERO),
    ALIAS(JUMP_IF_NOT_ZERO, JUMPIFNONZERO),
    ALIAS(JUMP_IF_TRUE, JUMP_IF),      ALIAS(JUMP_IF_FALSE, JUMP_IF_NOT),
    ALIAS(SUBTRACT, SUB),              ALIAS(MULTIPLY, MUL),
    ALIAS(DIVIDE, DIV),                ALIAS(NEGATE, NEG),
    ALIAS(EQUAL, EQ),                  ALIAS(NEQ, NE),
    ALIAS(LESS, LT),                   ALIAS(GREATER, GT),
    ALIAS(BAND, BIT_AND),              ALIAS(BOR, BIT_OR),
    ALIAS(BXOR, BIT_XOR),              ALIAS(XOR, BIT_XOR),
    ALIAS(BNOT, BIT_NOT),              ALIAS(BUILD_LIST, BUILD_COLLECTION),
    ALIAS(LOAD_GLOBAL, LOAD),          ALIAS(STORE_GLOBAL, STORE),
    ALIAS(RETURN, RET),
};
/* clang-format on */

const size_t sy_mnemonic_count = SY_COUNT_OF(sy_mnemonics);
_Static_assert(SY_COUNT_OF(sy_mnemonics) <= UINT8_MAX, "the cache keeps a row in a byte");

static int upper(char byte) {
    return byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte;
}

bool sy_spelled_as(sy_text word, const char *keyword) {
    for (size_t index = 0; index < word.length; index++) {
        if (word.bytes[index] != '_') {
            keyword += *keyword == '_';
            if (*keyword == '\0' || upper(word.bytes[index]) != upper(*keyword++)) {
                return false;
            }
        }
    }
    return *keyword == '\0';
}

static sy_text without_prefix(sy_text word) {
    bool prefixed = word.length > 3 && strncasecmp(word.bytes, "OP_", 3) == 0;
    return prefixed ? (sy_text){word.bytes + 3, word.length - 3} : word;
}

const sy_mnemonic *sy_mnemonic_find(sy_mnemonic_cache *cache, sy_text word) {
    enum { LONGEST_WORD = 32 };
    word = without_prefix(word);
    if (word.length > LONGEST_WORD) {
        return NULL;
    }
    size_t hash = 0;
    for (size_t index = 0; index < word.length; index++) {
        hash = hash * 33 + (uint8_t)word.bytes[index];
    }
    uint8_t *cached = &cache->rows[hash % sizeof cache->rows];
    if (sy_spelled_as(word, sy_mnemonics[*cached].name)) {
        return &sy_mnemonics[*cached];
    }
    for (size_t row = 0; row < SY_COUNT_OF(sy_mnemonics); row++) {
        if (sy_spelled_as(word, sy_mnemonics[row].name)) {
            *cached = (uint8_t)row;
            return &sy_mnemonics[row];
        }
    }
    return NULL;
}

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
            fewest = SY_MIN(fewest, edits[row - 1][column - 1] + (upper(*from) != upper(*to)));
            if (row > 1 && column > 1 && upper(*from) == upper(to[-1]) &&
                upper(from[-1]) == upper(*to)) {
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

sy_guess sy_guess_mnemonic(sy_text word) {
    sy_guess guess = {.word = without_prefix(word)};
    for (size_t row = 0; row < SY_COUNT_OF(sy_mnemonics); row++) {
        sy_guess_consider(&guess,
                          (sy_text){sy_mnemonics[row].name, strlen(sy_mnemonics[row].name)});
    }
    return guess;
}
