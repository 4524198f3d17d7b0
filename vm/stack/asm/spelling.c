#include "vm/stack/asm/spelling.h"

#include <strings.h>

#include "vm/stack/asm/mnemonic_table.h"
#include "vm/support/slices.h"

#define OWN_NAME(name, number, ...) {#name, number, SY_LITERAL_NONE},
#define ALIAS(name, opcode) {#name, SY_OP_##opcode, SY_LITERAL_NONE},
#define WITH_LITERAL(name, opcode, form, ...) {#name, SY_OP_##opcode, SY_LITERAL_##form},

const sy_mnemonic sy_mnemonics[] = {SY_OPCODES(OWN_NAME) SY_LITERAL_MNEMONICS(WITH_LITERAL)
                                        SY_ALIASES(ALIAS)};

const size_t sy_mnemonic_count = SY_COUNT_OF(sy_mnemonics);
_Static_assert(SY_COUNT_OF(sy_mnemonics) <= UINT8_MAX, "the cache keeps a row in a byte");

bool sy_spelled_as(sy_text word, const char *keyword) {
    for (size_t index = 0; index < word.length; index++) {
        if (word.bytes[index] != '_') {
            keyword += *keyword == '_';
            if (*keyword == '\0' || sy_upper(word.bytes[index]) != sy_upper(*keyword++)) {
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

/* The closest spelling is often wrong for these: IADD refuses floats, and BAND refuses bools. */
/* clang-format off */
static const struct {
    const char *words; /* in capitals, without underscores */
    const char *advice;
} foreign_mnemonics[] = {
    {"FADD|DADD|ADDF", "Use ADD, which takes floats as well as ints."},
    {"FSUB|DSUB|SUBF", "Use SUB, which takes floats as well as ints."},
    {"FMUL|DMUL|MULF", "Use MUL, which takes floats as well as ints."},
    {"FDIV|DDIV|DIVF", "Use DIV. It gives a float if either operand is one, and TO_FLOAT makes one."},
    {"FMOD|FREM|DREM", "Use MOD, which takes floats as well as ints."},
    {"FNEG|DNEG|INEG", "Use NEG, which takes a float or an int."},
    {"IMOD|REM", "Use IREM for C's remainder, or MOD for one with the divisor's sign."},
    {"AND|LAND|IAND", "For two ints, use BIT_AND. For two conditions, write TO_INT after each, then BIT_AND, and test the result with JUMPIFZERO."},
    {"OR|LOR|IOR", "For two ints, use BIT_OR. For two conditions, write TO_INT after each, then BIT_OR, and test the result with JUMPIFZERO."},
    {"IXOR", "For two ints, use BIT_XOR. For two bools, use NE."},
    {"CMP|ICMP|FCMP|IEQ|INE|ILT|ILE|IGT|IGE|FEQ|FNE|FLT|FLE|FGT|FGE|LEQ|GEQ|LTE|GTE",
     "Use EQ, NE, LT, LE, GT or GE. Each takes floats or ints, and pushes a bool."},
    {"JE|JEQ|JNE|JL|JLT|JLE|JG|JGT|JGE|BEQ|BNE|BLT|BLE|BGT|BGE|IFEQ|IFNE",
     "Compare first, with EQ, NE, LT, LE, GT or GE, and then use JUMP_IF or JUMP_IF_NOT."},
    {"I2F|I2D|ITOF", "Use TO_FLOAT."},
    {"F2I|D2I|FTOI", "Use TO_INT."},
    {"INC|DEC|IINC", "Write ICONST 1, and then ADD or SUB."},
    {"ILOAD|FLOAD|ALOAD|ISTORE|FSTORE|ASTORE|GETLOCAL|SETLOCAL",
     "Use LOAD_LOCAL and STORE_LOCAL for a numbered local, or LOAD and STORE for a named global."},
    {"IRETURN|FRETURN", "Use RET, which returns a value of any type."},
    {"IPRINT|FPRINT|PRINTLN", "Use PRINT, which takes a value of any type."},
    {"READ|INPUT|IREAD", "Write CALL_BUILTIN readNumber 0, or CALL_BUILTIN readLine 0."},
    {"POW|SQRT|ABS|MIN|MAX", "That is a builtin. Push its arguments, and write for instance CALL_BUILTIN pow 2."},
    {"NOP", "Leave it out. A label may stand on a line of its own."},
    {"LABEL", "Write a label as its name and a colon."},
};
/* clang-format on */

const char *sy_advice_for_mnemonic(sy_text word) {
    char plain[16];
    size_t length = 0;
    word = without_prefix(word);
    for (size_t index = 0; index < word.length && length < sizeof plain; index++) {
        plain[length] = sy_upper(word.bytes[index]);
        length += word.bytes[index] != '_';
    }
    for (size_t row = 0; row < SY_COUNT_OF(foreign_mnemonics); row++) {
        if (sy_is_one_of((sy_text){plain, length}, sy_text_of(foreign_mnemonics[row].words))) {
            return foreign_mnemonics[row].advice;
        }
    }
    return NULL;
}

sy_guess sy_guess_mnemonic(sy_text word) {
    sy_guess guess = {.word = without_prefix(word)};
    for (size_t row = 0; row < SY_COUNT_OF(sy_mnemonics); row++) {
        sy_guess_consider(&guess, sy_text_of(sy_mnemonics[row].name));
    }
    return guess;
}
