/* What the assembler's files share.
 *
 * The first pass reads each line once and emits its instruction, noting operands that may be
 * defined further down. The second pass fills those in. Instructions keep their place in the
 * assembly until they are verified, and only then take the places that .line gives them. */
#ifndef SY_STACK_ASM_STATE_H
#define SY_STACK_ASM_STATE_H

#include "vm/stack/asm/spelling.h"
#include "vm/stack/asm/tokens.h"
#include "vm/support/array.h"
#include "vm/support/errors.h"

#define SY_ASM_LIST(type)        \
    struct {                     \
        __typeof__(type) *items; \
        size_t count;            \
        size_t capacity;         \
    }

#define SY_ASM_APPEND(self, list, item)                                                            \
    do {                                                                                           \
        if (sy_builder_allocated(&(self)->builder, SY_ARRAY_RESERVE((list).items, (list).capacity, \
                                                                    (list).count + 1))) {          \
            (list).items[(list).count++] = (item);                                                 \
        }                                                                                          \
    } while (0)

/* A label, or a function's identifier. */
typedef struct {
    uint32_t value;
    uint32_t line;
} sy_asm_definition;

typedef struct {
    sy_names names;
    sy_asm_definition *definitions; /* numbered as the names are */
    size_t capacity;
} sy_asm_symbols;

/* An operand that waits for the second pass. */
typedef struct {
    uint32_t function;
    uint32_t instruction;
    sy_text text;
    sy_place place;
} sy_asm_reference;

/* A jump to no label of its function. What it meant may only be known at the file's end. */
typedef struct {
    sy_asm_reference jump;
    sy_text guess;
} sy_asm_lost_jump;

/* The main program, or the function between .func and .end. */
typedef struct {
    uint32_t function;
    uint32_t arity;
    sy_body body;
    sy_asm_symbols labels;
    SY_ASM_LIST(sy_asm_reference) jumps;
} sy_asm_scope;

typedef struct {
    sy_place place;
    /* An instruction is missing, so stack depths only mean something in the straight run that
     * starts the function and ends at its first jump or gap. */
    bool damaged;
    uint32_t straight_length;
} sy_asm_function;

typedef struct {
    uint32_t function;
    uint32_t instruction;
    sy_place place;
} sy_asm_placement;

typedef struct {
    sy_builder builder;
    sy_errors *errors;
    bool failed;
    size_t guess_work;

    sy_asm_scanner scanner;
    sy_asm_token token; /* the next one to use */
    sy_writer unquoted; /* the bytes of the string read last */
    sy_mnemonic_cache mnemonics;

    sy_asm_scope main;
    sy_asm_scope inner;
    sy_asm_scope *scope;
    sy_asm_symbols identifiers;
    SY_ASM_LIST(sy_asm_function) functions;
    SY_ASM_LIST(sy_asm_reference) references; /* to functions and to the constant table */
    SY_ASM_LIST(uint32_t) table;              /* from an entry's index to the module's constant */
    SY_ASM_LIST(sy_asm_placement) placements;
    SY_ASM_LIST(sy_asm_lost_jump) lost_jumps;
    SY_ASM_LIST(sy_text) all_labels; /* of closed scopes, until they move to label_names */
    sy_names label_names;
    bool has_line;
    sy_place line; /* from the last .line */
} sy_assembler;

/* ---- diagnostics.c ---- */

/* Keeps the errors in source order, whichever pass finds them. Always false. */
bool sy_asm_error(sy_assembler *self, sy_place place, const char *format, ...) SY_PRINTF(3);
/* Reports that `subject` needs something other than the next token. Always false. */
bool sy_asm_expected(sy_assembler *self, const char *subject, const char *needed);
/* Guessing is slow, and compiling is not charged, so a source gets a fixed amount of it. Returns
 * how many of the candidates to try: all, or none. */
size_t sy_asm_guesses_allowed(sy_assembler *self, sy_text word, size_t candidates);
/* Reports "PROBLEM 'word'." with the guess, if there is one. Always false. */
bool sy_asm_unknown(sy_assembler *self, sy_place place, const char *problem, sy_text word,
                    sy_text guess);

/* ---- operands.c: each takes the next token, or reports an error and returns false ---- */

static inline void sy_asm_advance(sy_assembler *self) {
    self->token = sy_asm_scan(&self->scanner);
}

bool sy_asm_read_count(sy_assembler *self, const char *subject, const char *needed, uint32_t most,
                       uint32_t *count);
/* The name's bytes last until the next string is read. */
bool sy_asm_read_name(sy_assembler *self, const char *subject, sy_text *name);
bool sy_asm_read_literal(sy_assembler *self, const char *subject, sy_literal_form form,
                         sy_constant *constant);
bool sy_asm_read_line_end(sy_assembler *self, const char *subject);

/* ---- instructions.c and directives.c: each reads the rest of the line after its first word ----
 */

void sy_asm_instruction(sy_assembler *self, sy_asm_token word);
void sy_asm_directive(sy_assembler *self, sy_asm_token word);

/* ---- symbols.c ---- */

/* The name's bytes must outlast the assembler. */
void sy_asm_define(sy_assembler *self, sy_asm_symbols *symbols, const char *kind, sy_text name,
                   sy_place place, uint32_t value);
void sy_asm_symbols_free(sy_asm_symbols *symbols);
/* Resolves the scope's jumps and hands its code to the builder. */
void sy_asm_close_scope(sy_assembler *self, sy_asm_scope *scope);
/* Resolves the other references, once every scope is closed. */
void sy_asm_resolve(sy_assembler *self);

static inline void sy_asm_end_straight_run(sy_assembler *self, uint32_t function,
                                           uint32_t instruction, bool damaged) {
    if (function < self->functions.count) {
        sy_asm_function *marked = &self->functions.items[function];
        marked->damaged |= damaged;
        marked->straight_length = SY_MIN(marked->straight_length, instruction);
    }
}

/* Notes that the line being read may have been meant as code. */
static inline void sy_asm_mark_damaged(sy_assembler *self) {
    sy_asm_end_straight_run(self, self->scope->function, self->scope->body.length, true);
}

#endif
