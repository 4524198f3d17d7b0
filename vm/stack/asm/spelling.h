/* The table of every spelling of an instruction, and guesses at what a misspelt word meant. The
 * table is constant, so any thread may use it. */
#pragma once

#include "vm/stack/bytecode/opcodes.h"
#include "vm/support/guess.h"

/* Which literals an instruction that pushes one takes. */
typedef enum {
    SY_LITERAL_NONE, /* the operand is the one that the opcode table gives */
    SY_LITERAL_INT,
    SY_LITERAL_FLOAT,
    SY_LITERAL_STRING,
    SY_LITERAL_ANY,
} sy_literal_form;

typedef struct {
    const char *name;
    uint8_t opcode;
    sy_literal_form literal;
} sy_mnemonic;

/* Each opcode's own name, then the other spellings. */
extern const sy_mnemonic sy_mnemonics[];
extern const size_t sy_mnemonic_count;

/* Remembers recent look-ups, since a program repeats a few mnemonics many times. Starts zeroed. */
typedef struct {
    uint8_t rows[128];
} sy_mnemonic_cache;

/* Looks a mnemonic up, ignoring letter case, underscores and a leading OP_. Returns NULL if there
 * is no such instruction. */
const sy_mnemonic *sy_mnemonic_find(sy_mnemonic_cache *cache, sy_text word);

/* Whether the word is the keyword, ignoring letter case and underscores. */
bool sy_spelled_as(sy_text word, const char *keyword);

/* Returns what to write in place of an instruction that other machines have, or NULL. */
const char *sy_advice_for_mnemonic(sy_text word);
/* Returns the spelling that is closest to a misspelt mnemonic. */
sy_guess sy_guess_mnemonic(sy_text word);
