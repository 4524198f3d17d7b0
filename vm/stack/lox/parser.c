/* Moves through the tokens, reports syntax errors and recovers from them. */
#include "vm/stack/lox/state.h"
#include "vm/support/errors.h"

#define STRING_OF(number) #number
#define NESTING_MESSAGE(limit) "Nested too deeply: the limit is " STRING_OF(limit) " levels."

void sy_lox_error(sy_lox *self, const sy_lox_token *token, const char *message) {
    if (self->recovering || self->stopped) {
        return;
    }
    if (!self->failed) {
        self->incomplete =
            token->kind == SY_TOKEN_END || token->kind == SY_TOKEN_UNTERMINATED_STRING;
    }
    self->failed = self->recovering = true;
    sy_place place = token->place;
    sy_error *error;
    if (token->kind == SY_TOKEN_END) {
        error = sy_errors_add(self->errors, place.line, place.column, "Error at end: %s", message);
    } else if (token->kind == SY_TOKEN_UNEXPECTED || token->kind == SY_TOKEN_UNTERMINATED_STRING) {
        error = sy_errors_add(self->errors, place.line, place.column, "Error: %s", message);
    } else {
        error = sy_errors_add(self->errors, place.line, place.column, "Error at '%s': %s",
                              sy_excerpt_of(token->text).text, message);
    }
    if (error != NULL) {
        sy_lox_add_hint(self, token, message, error);
    }
}

void sy_lox_fatal_error(sy_lox *self, const sy_lox_token *token, const char *message) {
    self->recovering = false;
    sy_lox_error(self, token, message);
    self->stopped = true;
    self->incomplete = false;
    self->scanner.next = self->scanner.end;
    self->current.kind = SY_TOKEN_END;
}

void sy_lox_advance(sy_lox *self) {
    self->previous = self->current;
    for (;;) {
        self->current = sy_scan(&self->scanner);
        if (SY_UNLIKELY(sy_lox_next_is(self, SY_TOKEN_UNEXPECTED))) {
            sy_lox_error(self, &self->current, "Unexpected character.");
        } else if (SY_UNLIKELY(sy_lox_next_is(self, SY_TOKEN_UNTERMINATED_STRING))) {
            sy_lox_error(self, &self->current, "Unterminated string.");
        } else {
            return;
        }
    }
}

void sy_lox_expect(sy_lox *self, sy_token_kind kind, const char *message) {
    if (!sy_lox_accept(self, kind)) {
        sy_lox_error(self, &self->current, message);
    }
}

void sy_lox_recover(sy_lox *self) {
    self->recovering = false;
    while (!sy_lox_next_is(self, SY_TOKEN_END) && self->previous.kind != SY_TOKEN_SEMICOLON &&
           !sy_token_begins_statement(self->current.kind)) {
        sy_lox_advance(self);
    }
}

void sy_lox_nest(sy_lox *self, uint32_t *nesting) {
    if (++*nesting > SY_MAXIMUM_NESTING) {
        sy_lox_fatal_error(self, &self->previous, NESTING_MESSAGE(SY_MAXIMUM_NESTING));
    }
}
