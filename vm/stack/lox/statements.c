/* Compiles every statement that is not a declaration. */
#include "vm/stack/lox/state.h"

void sy_lox_block_contents(sy_lox *self) {
    sy_lox_nest(self, &self->statement_nesting);
    while (!sy_lox_next_is(self, SY_TOKEN_RIGHT_BRACE) && !sy_lox_next_is(self, SY_TOKEN_END)) {
        sy_lox_declaration(self);
    }
    self->statement_nesting--;
    sy_lox_expect(self, SY_TOKEN_RIGHT_BRACE, "Expect '}' after block.");
}

static void block(sy_lox *self) {
    sy_lox_begin_scope(self);
    sy_lox_block_contents(self);
    sy_lox_end_scope(self);
}

/* The body of a branch or loop is one level of nesting, with or without braces. */
static void body(sy_lox *self) {
    if (sy_lox_accept(self, SY_TOKEN_LEFT_BRACE)) {
        block(self);
        return;
    }
    sy_lox_nest(self, &self->statement_nesting);
    sy_lox_statement(self);
    self->statement_nesting--;
}

static void expression_statement(sy_lox *self) {
    bool begins_entry = self->current.text.bytes == self->entry_start;
    sy_lox_check_decrement(self);
    sy_lox_expression(self);
    if (!begins_entry || !sy_lox_next_is(self, SY_TOKEN_END)) {
        sy_lox_expect(self, SY_TOKEN_SEMICOLON, "Expect ';' after expression.");
    }
    if (begins_entry && sy_lox_next_is(self, SY_TOKEN_END)) {
        sy_lox_emit(self, SY_OP_PRINT, 0);
    } else {
        sy_lox_discard(self);
    }
}

static void print_statement(sy_lox *self) {
    sy_place keyword = self->previous.place;
    sy_lox_expression(self);
    sy_lox_expect(self, SY_TOKEN_SEMICOLON, "Expect ';' after value.");
    sy_lox_emit_at(self, keyword, SY_OP_PRINT, 0);
}

static void return_statement(sy_lox *self) {
    sy_place keyword = self->previous.place;
    sy_lox_function_kind kind = self->function->kind;
    if (kind == SY_LOX_SCRIPT) {
        sy_lox_error(self, &self->previous, "Can't return from top-level code.");
    }
    if (sy_lox_accept(self, SY_TOKEN_SEMICOLON)) {
        sy_lox_emit_at(self, keyword,
                       kind == SY_LOX_INITIALIZER ? SY_OP_LOAD_LOCAL : SY_OP_PUSH_NIL, 0);
    } else {
        if (kind == SY_LOX_INITIALIZER) {
            sy_lox_error(self, &self->previous, "Can't return a value from an initializer.");
        }
        sy_lox_expression(self);
        sy_lox_expect(self, SY_TOKEN_SEMICOLON, "Expect ';' after return value.");
    }
    sy_lox_emit_at(self, keyword, SY_OP_RET, 0);
}

/* Returns the jump that is taken when the condition is false. */
static sy_lox_jumps condition(sy_lox *self, sy_token_kind closer, const char *message) {
    sy_lox_jumps otherwise = {0};
    sy_lox_expression(self);
    sy_lox_expect(self, closer, message);
    sy_lox_emit_jump(self, SY_OP_JUMP_IF_NOT, &otherwise);
    return otherwise;
}

/* Compiles a chain of `else if` in a loop, so that a long chain does not count as nesting. */
static void if_statement(sy_lox *self) {
    sy_lox_jumps done = {0};
    bool has_else;
    do {
        sy_lox_expect(self, SY_TOKEN_LEFT_PAREN, "Expect '(' after 'if'.");
        sy_lox_jumps otherwise =
            condition(self, SY_TOKEN_RIGHT_PAREN, "Expect ')' after condition.");
        body(self);
        has_else = sy_lox_next_is(self, SY_TOKEN_ELSE);
        if (has_else) {
            sy_lox_emit_jump(self, SY_OP_JUMP, &done);
            sy_lox_advance(self);
        }
        sy_lox_patch_jumps_here(self, otherwise);
    } while (has_else && sy_lox_accept(self, SY_TOKEN_IF));
    if (has_else) {
        body(self);
    }
    sy_lox_patch_jumps_here(self, done);
}

/* Compiles the body, the increment and the jump back of a loop whose test starts at `top`. */
static void finish_loop(sy_lox *self, uint32_t top, sy_lox_jumps exits,
                        sy_lox_moved_code increment) {
    sy_lox_function *function = self->function;
    sy_lox_loop loop = {
        .enclosing = function->loop, .first_slot = sy_lox_next_slot(self), .breaks = exits};
    function->loop = &loop;
    body(self);
    function->loop = loop.enclosing;
    sy_lox_patch_jumps(self, loop.continues,
                       increment.length == 0 ? top : sy_lox_code_length(self));
    sy_lox_paste_code(self, increment);
    sy_lox_emit(self, SY_OP_JUMP, top);
    sy_lox_patch_jumps_here(self, loop.breaks);
}

static void while_statement(sy_lox *self) {
    uint32_t top = sy_lox_code_length(self);
    sy_lox_expect(self, SY_TOKEN_LEFT_PAREN, "Expect '(' after 'while'.");
    sy_lox_jumps exits = condition(self, SY_TOKEN_RIGHT_PAREN, "Expect ')' after condition.");
    finish_loop(self, top, exits, (sy_lox_moved_code){0});
}

static void for_statement(sy_lox *self) {
    sy_lox_begin_scope(self);
    sy_lox_expect(self, SY_TOKEN_LEFT_PAREN, "Expect '(' after 'for'.");
    if (sy_lox_accept(self, SY_TOKEN_VAR)) {
        sy_lox_variable_declaration(self);
    } else if (!sy_lox_accept(self, SY_TOKEN_SEMICOLON)) {
        expression_statement(self);
    }
    uint32_t top = sy_lox_code_length(self);
    sy_lox_jumps exits = {0};
    if (!sy_lox_accept(self, SY_TOKEN_SEMICOLON)) {
        exits = condition(self, SY_TOKEN_SEMICOLON, "Expect ';' after loop condition.");
    }
    uint32_t increment = sy_lox_code_length(self);
    if (!sy_lox_accept(self, SY_TOKEN_RIGHT_PAREN)) {
        sy_lox_check_decrement(self);
        sy_lox_expression(self);
        sy_lox_discard(self);
        sy_lox_expect(self, SY_TOKEN_RIGHT_PAREN, "Expect ')' after for clauses.");
    }
    finish_loop(self, top, exits, sy_lox_cut_code(self, increment));
    sy_lox_end_scope(self);
}

/* Compiles `break` or `continue`, which must close the loop's locals that closures have captured.
 * Only captures earlier in the source matter. To get from a later one back to this statement, the
 * program must go round this loop, which closes them, or round an inner loop, and those have all
 * ended here. */
static void loop_jump(sy_lox *self) {
    bool breaks = self->previous.kind == SY_TOKEN_BREAK;
    sy_lox_loop *loop = self->function->loop;
    if (loop == NULL) {
        sy_lox_error(self, &self->previous,
                     breaks ? "Can't use 'break' outside of a loop."
                            : "Can't use 'continue' outside of a loop.");
    } else {
        if (loop->captured_count > 0) {
            sy_lox_emit(self, SY_OP_CLOSE_UPVALUES, loop->first_slot);
        }
        sy_lox_emit_jump(self, SY_OP_JUMP, breaks ? &loop->breaks : &loop->continues);
    }
    sy_lox_expect(self, SY_TOKEN_SEMICOLON,
                  breaks ? "Expect ';' after 'break'." : "Expect ';' after 'continue'.");
}

void sy_lox_statement(sy_lox *self) {
    static void (*const after_first_token[SY_TOKEN_KIND_COUNT])(sy_lox *) = {
        [SY_TOKEN_LEFT_BRACE] = block,        [SY_TOKEN_PRINT] = print_statement,
        [SY_TOKEN_RETURN] = return_statement, [SY_TOKEN_IF] = if_statement,
        [SY_TOKEN_WHILE] = while_statement,   [SY_TOKEN_FOR] = for_statement,
        [SY_TOKEN_BREAK] = loop_jump,         [SY_TOKEN_CONTINUE] = loop_jump,
    };
    void (*rest)(sy_lox *) = after_first_token[self->current.kind];
    if (rest == NULL) {
        expression_statement(self);
    } else {
        sy_lox_advance(self);
        rest(self);
    }
}
