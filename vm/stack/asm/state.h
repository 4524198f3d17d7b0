/* The state and functions that the assembler's files share. One sy_assembler lives on the stack of
 * sy_assemble, which frees all that it holds.
 *
 * The first pass reads each line once and emits its instruction, noting operands that may be
 * defined further down. The second pass fills those in. Instructions carry their positions in the
 * assembly until they are verified, and only then take the positions that .line gives them. */
#pragma once

#include "vm/stack/asm/spelling.h"
#include "vm/stack/asm/tokens.h"
#include "vm/support/errors.h"

#define SY_ASM_LIST(type)        \
    struct {                     \
        __typeof__(type) *items; \
        size_t count;            \
        size_t capacity;         \
    }

#define SY_ASM_APPEND(self, list, item) \
    SY_BUILDER_APPEND(&(self)->builder, (list).items, (list).count, (list).capacity, item)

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
    int argument_count; /* as written after CALL's function, or -1 */
} sy_asm_reference;

/* A jump to a label that its function lacks. It is reported at the end of the file, when it is
 * known whether the name belongs to a function or to another function's label. */
typedef struct {
    sy_asm_reference jump;
    sy_text guess;
} sy_asm_unresolved_jump;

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
    /* A faulty line may have been meant as an instruction. Stack depths are then only reliable in
     * the first `reliable_length` instructions, up to the first jump or faulty line. */
    bool lacks_code;
    uint32_t reliable_length;
} sy_asm_function;

typedef struct {
    uint32_t function;
    uint32_t instruction;
    sy_place place; /* the position that .line or @ gives the instruction */
} sy_asm_place_override;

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
    SY_ASM_LIST(sy_asm_place_override) place_overrides;
    SY_ASM_LIST(sy_asm_unresolved_jump) unresolved_jumps;
    SY_ASM_LIST(sy_text) all_labels; /* of closed scopes, until they move to label_names */
    sy_names label_names;
    bool has_line;
    sy_place line; /* from the last .line */
} sy_assembler;

/* ---- diagnostics.c ---- */

/* Adds an error, keeping the list in source order whichever pass finds it. The hint may be
 * NULL. Returns false. */
bool sy_asm_error_with_hint(sy_assembler *self, sy_place place, const char *hint,
                            const char *format, ...) SY_PRINTF(4);
#define SY_ASM_ERROR(self, place, ...) sy_asm_error_with_hint(self, place, NULL, __VA_ARGS__)
/* Reports that `subject` needs something other than the next token. Returns false. */
bool sy_asm_expected(sy_assembler *self, const char *subject, const char *needed);
/* Returns how many of the candidates a guess may try, which is all or none. Guessing is slow and
 * compiling is not charged, so each source gets a fixed allowance of it. */
size_t sy_asm_guesses_allowed(sy_assembler *self, sy_text word, size_t candidates);
/* Reports "PROBLEM 'word'." with the guess, if there is one. Returns false. */
bool sy_asm_unknown(sy_assembler *self, sy_place place, const char *problem, sy_text word,
                    sy_text guess);

/* ---- warnings.c ---- */

/* Looks at a verified module whose instructions still have their positions in the assembly. */
void sy_asm_warn_of_likely_mistakes(sy_assembler *self);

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

/* ---- instructions.c and directives.c: each reads a line from its second word on ---- */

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

static inline void sy_asm_end_reliable_code(sy_assembler *self, uint32_t function,
                                            uint32_t instruction, bool lacks_code) {
    if (function < self->functions.count) {
        sy_asm_function *marked = &self->functions.items[function];
        marked->lacks_code |= lacks_code;
        marked->reliable_length = SY_MIN(marked->reliable_length, instruction);
    }
}

/* Notes that the faulty line being read may have been meant as an instruction. */
static inline void sy_asm_note_missing_code(sy_assembler *self) {
    sy_asm_end_reliable_code(self, self->scope->function, self->scope->body.length, true);
}
