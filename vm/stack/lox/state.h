/* The state and functions that the Lox compiler's files share. One sy_lox lives on the stack of
 * sy_lox_compile, which frees all that it holds.
 *
 * The compiler parses and emits in one pass, and leaves optimisation to the lowering. After an
 * error it carries on in order to find more, and its code is thrown away at the end. */
#pragma once

#include "vm/stack/lox/scanner.h"
#include "vm/support/slices.h"

#define SY_LOX_NONE UINT32_MAX

/* A list of jumps whose target is not known yet. Each jump's operand links to the one before it. A
 * zeroed list is empty. */
typedef struct {
    uint32_t newest; /* the newest jump's index plus one, or 0 */
} sy_lox_jumps;

typedef struct sy_lox_loop {
    struct sy_lox_loop *enclosing;
    uint32_t first_slot;     /* the first slot of the locals in its body */
    uint32_t captured_count; /* how many of those locals are in scope and captured */
    sy_lox_jumps breaks;
    sy_lox_jumps continues;
} sy_lox_loop;

typedef enum {
    SY_LOX_SCRIPT,
    SY_LOX_FUNCTION,
    SY_LOX_METHOD,
    SY_LOX_INITIALIZER
} sy_lox_function_kind;

typedef struct sy_lox_function {
    struct sy_lox_function *enclosing;
    sy_lox_function_kind kind;
    uint32_t number;      /* in the module */
    uint32_t level;       /* how many functions enclose it */
    uint32_t first_local; /* the index in sy_lox.locals of its slot 0 */
    sy_body body;
    uint32_t *captured_locals; /* for each capture, the local that it leads to */
    size_t captured_capacity;
    sy_lox_loop *loop;
    /* The length of the code just after the latest assignment. If the assignment's value turns out
     * to be unused, sy_lox_discard removes its copy. It is 0 if a jump lands there. */
    uint32_t assignment_end;
} sy_lox_function;

typedef struct {
    uint32_t symbol;
    uint32_t shadowed; /* the local that the symbol meant before, or SY_LOX_NONE */
    uint32_t scope_depth;
    uint32_t slot;
    uint32_t variable; /* its number among the module's variables */
    uint32_t level;    /* the level of the function that declares it */
    /* The level of the innermost unfinished function that has captured it, and its number among
     * that function's upvalues. */
    uint32_t reached_level;
    uint32_t upvalue;
    bool initialized;
    bool captured;
    sy_lox_loop *loop;
} sy_lox_local;

typedef enum { SY_LOX_NO_CLASS, SY_LOX_BASE_CLASS, SY_LOX_SUBCLASS } sy_lox_class_kind;

typedef struct {
    sy_builder builder;
    sy_errors *errors;
    sy_scanner scanner;
    sy_lox_token previous;
    sy_lox_token current;
    bool failed;
    bool recovering;               /* no error is reported until the next statement */
    bool stopped;                  /* the rest of the source is skipped, with no more errors */
    bool incomplete;               /* the first error was that the source ended */
    const char *entry_start;       /* the first token of an entry at the REPL, or NULL */
    const char *declaration_start; /* the first token of the declaration that began last */
    bool at_method_name;           /* a method's name and its '(' are being read */
    bool has_blamed_string;        /* a hint has said that a string lacks its closing quote */
    bool warned_of_escape;
    /* These are counted separately, and SY_MAXIMUM_NESTING bounds each. */
    uint32_t statement_nesting;
    uint32_t expression_nesting;

    sy_lox_function *function;
    sy_lox_class_kind class_kind;
    uint32_t scope_depth;
    sy_lox_local *locals; /* those of every unfinished function, outermost first */
    uint32_t local_count;
    size_t local_capacity;
    sy_names symbols;   /* every name that a local has had */
    uint32_t *bindings; /* for each symbol, the local that it means now, or SY_LOX_NONE */
    size_t binding_capacity;
    uint32_t capture_count;
} sy_lox;

/* ---- parser.c ---- */

void sy_lox_error(sy_lox *self, const sy_lox_token *token, const char *message);
/* Reports an error, and skips the rest of the source. */
void sy_lox_fatal_error(sy_lox *self, const sy_lox_token *token, const char *message);
void sy_lox_advance(sy_lox *self);
void sy_lox_expect(sy_lox *self, sy_token_kind kind, const char *message);
/* After an error, skips to where a statement is likely to begin. */
void sy_lox_recover(sy_lox *self);
/* Counts one more level of nesting, and reports a fatal error past the limit. In either case the
 * caller decrements the count afterwards. */
void sy_lox_nest(sy_lox *self, uint32_t *nesting);

static inline bool sy_lox_next_is(const sy_lox *self, sy_token_kind kind) {
    return self->current.kind == kind;
}

static inline bool sy_lox_accept(sy_lox *self, sy_token_kind kind) {
    if (!sy_lox_next_is(self, kind)) {
        return false;
    }
    sy_lox_advance(self);
    return true;
}

/* ---- hints.c and warnings.c ---- */

/* Adds a hint to the error that was just reported, and may move it to where the mistake lies. */
void sy_lox_add_hint(sy_lox *self, const sy_lox_token *token, const char *message, sy_error *error);
/* Warns of the program's first \n or \t in a string. */
void sy_lox_check_escapes(sy_lox *self, const sy_lox_token *string);
/* Warns if the next expression, whose value will be dropped, starts with --. */
void sy_lox_check_decrement(sy_lox *self);
/* Warns if the finished module declares a function called main and never uses it. */
void sy_lox_check_main_is_used(sy_lox *self);

/* ---- emitter.c ---- */

/* These emit one instruction. Its line is that of the token read last, as in the reference
 * implementation. Its column is that of `cause`, if that is on the same line. */
void sy_lox_emit_at(sy_lox *self, sy_place cause, sy_opcode opcode, uint32_t operand);
void sy_lox_emit(sy_lox *self, sy_opcode opcode, uint32_t operand);
void sy_lox_emit_call(sy_lox *self, sy_place cause, sy_opcode opcode, uint32_t name,
                      uint32_t argument_count);
void sy_lox_emit_jump(sy_lox *self, sy_opcode opcode, sy_lox_jumps *jumps);
void sy_lox_patch_jumps(sy_lox *self, sy_lox_jumps jumps, uint32_t target);
/* Makes the jumps lead to the next instruction that is emitted. */
void sy_lox_patch_jumps_here(sy_lox *self, sy_lox_jumps jumps);
/* Emits a store that leaves its value on the stack. */
void sy_lox_emit_assignment(sy_lox *self, sy_place cause, sy_opcode store, uint32_t operand);
/* Drops the value of the expression that was just compiled. */
void sy_lox_discard(sy_lox *self);
/* Negates the value of the code from `start` on. */
void sy_lox_negate(sy_lox *self, sy_place cause, uint32_t start);

/* Code that is cut out and pasted further on, as the increment of a `for` is. Its jumps must stay
 * within it. */
typedef struct {
    sy_instruction *code;
    uint32_t start;
    uint32_t length;
} sy_lox_moved_code;

sy_lox_moved_code sy_lox_cut_code(sy_lox *self, uint32_t start);
/* Emits the code again, and frees it. */
void sy_lox_paste_code(sy_lox *self, sy_lox_moved_code moved);

static inline uint32_t sy_lox_code_length(const sy_lox *self) {
    return self->function->body.length;
}

/* ---- scopes.c ---- */

typedef struct {
    sy_opcode load;
    sy_opcode store;
    uint32_t operand;
} sy_lox_variable;

void sy_lox_begin_scope(sy_lox *self);
void sy_lox_end_scope(sy_lox *self);
/* Opens a function and its scope, whose first locals are its arguments. */
void sy_lox_begin_function(sy_lox *self, sy_lox_function *function, sy_lox_function_kind kind,
                           uint32_t number);
void sy_lox_end_function(sy_lox *self, uint32_t arity);
/* Declares a global at the top level. Elsewhere it declares a local, which cannot be read until it
 * is marked as initialized. */
sy_lox_variable sy_lox_declare(sy_lox *self, sy_text name);
/* Marks the local that was declared last. */
void sy_lox_mark_initialized(sy_lox *self);
/* Emits the store that gives a declared variable its first value. */
void sy_lox_emit_definition(sy_lox *self, sy_place cause, sy_lox_variable variable);
sy_lox_variable sy_lox_resolve(sy_lox *self, sy_text name);

static inline uint32_t sy_lox_next_slot(const sy_lox *self) {
    return self->local_count - self->function->first_local;
}

#define SY_LOX_THIS SY_TEXT("this")
#define SY_LOX_SUPER SY_TEXT("super")

/* ---- expressions.c, statements.c and declarations.c ---- */

void sy_lox_expression(sy_lox *self);
void sy_lox_statement(sy_lox *self);
/* The first of these starts after the opening brace, and the second after `var`. */
void sy_lox_block_contents(sy_lox *self);
void sy_lox_variable_declaration(sy_lox *self);
void sy_lox_declaration(sy_lox *self);
