/* The table of every spelling of an instruction, and guesses at what a misspelt word meant. The
 * table is constant, so any thread may use it. */
#ifndef SY_STACK_ASM_SPELLING_H
#define SY_STACK_ASM_SPELLING_H

#include "vm/stack/bytecode/opcodes.h"
#include "vm/support/base.h"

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

/* A search for the candidate that is closest to a misspelt word. Set `word`, zero the rest, and
 * offer each candidate. `best` stays empty if none is close. */
typedef struct {
    sy_text word;
    sy_text best;
    size_t distance;
} sy_guess;

/* The most work that one candidate can take, in cells of the edit-distance table. */
size_t sy_guess_work(sy_text word);
void sy_guess_consider(sy_guess *guess, sy_text candidate);
sy_guess sy_guess_mnemonic(sy_text word);

#endif
