/* The assembler's error messages. */

#include "vm/stack/asm/state.h"

static bool comes_before(sy_place place, const sy_error *error) {
    return place.line < error->line || (place.line == error->line && place.column < error->column);
}

/* Returns whether the error is to be kept. A full list drops its last error for an earlier one. */
static bool make_room(sy_errors *errors, sy_place place) {
    if (errors->count < SY_MAXIMUM_ERRORS) {
        return true;
    }
    errors->omitted++;
    if (!comes_before(place, &errors->items[errors->count - 1])) {
        return false;
    }
    errors->count--;
    free(errors->items[errors->count].message);
    free(errors->items[errors->count].hint);
    return true;
}

bool sy_asm_error_with_hint(sy_assembler *self, sy_place place, const char *hint,
                            const char *format, ...) {
    sy_errors *errors = self->errors;
    self->failed = true;
    if (!make_room(errors, place)) {
        return false;
    }
    char message[SY_MAXIMUM_MESSAGE_BYTES];
    SY_FORMAT_INTO(message, format);
    sy_error *error = sy_errors_add(errors, place.line, place.column, "%s", message);
    if (hint != NULL) {
        sy_error_set_hint(error, "%s", hint);
    }
    for (; error != NULL && error > errors->items && comes_before(place, error - 1); error--) {
        sy_error later = error[-1];
        error[-1] = *error;
        *error = later;
    }
    return false;
}

bool sy_asm_expected(sy_assembler *self, const char *subject, const char *needed) {
    sy_asm_token token = self->token;
    if (token.kind == SY_ASM_END) {
        return SY_ASM_ERROR(self, token.place, "%s needs %s.", subject, needed);
    }
    if (token.kind == SY_ASM_UNTERMINATED_STRING) {
        return SY_ASM_ERROR(self, token.place, "Unterminated string.");
    }
    return SY_ASM_ERROR(self, token.place, "%s needs %s, not '%s'.", subject, needed,
                        sy_excerpt_of(token.text).text);
}

size_t sy_asm_guesses_allowed(sy_assembler *self, sy_text word, size_t candidates) {
    enum { MOST_WORK = 2000000 };
    size_t work = sy_guess_work(word) * candidates;
    if (work > MOST_WORK - self->guess_work) {
        return 0;
    }
    self->guess_work += work;
    return candidates;
}

bool sy_asm_unknown(sy_assembler *self, sy_place place, const char *problem, sy_text word,
                    sy_text guess) {
    if (guess.length == 0) {
        return SY_ASM_ERROR(self, place, "%s '%s'.", problem, sy_excerpt_of(word).text);
    }
    return SY_ASM_ERROR(self, place, "%s '%s'. Did you mean '%s'?", problem,
                        sy_excerpt_of(word).text, sy_excerpt_of(guess).text);
}
