/* Reads the kinds of operand that both instructions and directives take. */
#include "vm/stack/asm/state.h"
#include "vm/support/slices.h"

bool sy_asm_read_count(sy_assembler *self, const char *subject, const char *needed, uint32_t most,
                       uint32_t *count) {
    sy_asm_token token = self->token;
    int64_t value;
    if (!sy_asm_looks_like_int(token.text)) {
        return sy_asm_expected(self, subject, needed);
    }
    if (!sy_asm_parse_int(token.text, &value) || value < 0 || value > most) {
        return SY_ASM_ERROR(self, token.place, "%s needs %s from 0 to %u, not '%s'.", subject,
                            needed, most, sy_excerpt_of(token.text).text);
    }
    *count = (uint32_t)value;
    sy_asm_advance(self);
    return true;
}

static bool read_string(sy_assembler *self, sy_text *string) {
    sy_asm_token token = self->token;
    sy_text escape;
    self->unquoted.length = 0;
    if (!sy_asm_unquote(token.text, &self->unquoted, &escape)) {
        for (const char *byte = token.text.bytes; byte < escape.bytes; byte++) {
            token.place.column += !sy_continues_character(*byte);
        }
        return SY_ASM_ERROR(self, token.place, "Invalid escape '%s'. For a backslash, write two.",
                            sy_excerpt_of(escape).text);
    }
    *string = (sy_text){self->unquoted.bytes, self->unquoted.length};
    sy_asm_advance(self);
    return sy_builder_allocated(&self->builder, !self->unquoted.failed);
}

bool sy_asm_read_name(sy_assembler *self, const char *subject, sy_text *name) {
    if (self->token.kind == SY_ASM_STRING) {
        return read_string(self, name);
    }
    if (!sy_asm_is_name(self->token.text)) {
        return sy_asm_expected(self, subject, "a name");
    }
    *name = self->token.text;
    sy_asm_advance(self);
    return true;
}

/* A byte in single quotes stands for its code where only an int will do. */
static bool read_character(sy_assembler *self, const char *subject, sy_constant *constant) {
    sy_asm_token token = self->token;
    sy_text string = {0};
    if (!read_string(self, &string)) {
        return false;
    }
    if (string.length != 1) {
        return SY_ASM_ERROR(self, token.place, "%s needs exactly one byte between single quotes.",
                            subject);
    }
    *constant = (sy_constant){.kind = SY_CONSTANT_INT, .integer = (uint8_t)string.bytes[0]};
    return true;
}

bool sy_asm_read_literal(sy_assembler *self, const char *subject, sy_literal_form form,
                         sy_constant *constant) {
    static const char *const needs[] = {[SY_LITERAL_INT] = "an int",
                                        [SY_LITERAL_FLOAT] = "a number",
                                        [SY_LITERAL_STRING] = "a string in quotes",
                                        [SY_LITERAL_ANY] = "a number or a string in quotes"};
    sy_asm_token token = self->token;
    bool any = form == SY_LITERAL_ANY;
    if (token.kind == SY_ASM_STRING && (any || form == SY_LITERAL_STRING)) {
        constant->kind = SY_CONSTANT_STRING;
        return read_string(self, &constant->string);
    }
    if (token.kind == SY_ASM_STRING && form == SY_LITERAL_INT && token.text.bytes[0] == '\'') {
        return read_character(self, subject, constant);
    }
    if ((any || form == SY_LITERAL_INT) && sy_asm_looks_like_int(token.text)) {
        constant->kind = SY_CONSTANT_INT;
        if (!sy_asm_parse_int(token.text, &constant->integer)) {
            return sy_asm_expected(self, subject, "an int that fits in 64 bits");
        }
    } else if ((any || form == SY_LITERAL_FLOAT) &&
               sy_asm_parse_float(token.text, &constant->real)) {
        constant->kind = SY_CONSTANT_FLOAT;
    } else {
        return sy_asm_expected(self, subject, needs[form]);
    }
    sy_asm_advance(self);
    return true;
}

bool sy_asm_read_line_end(sy_assembler *self, const char *subject) {
    sy_asm_token token = self->token;
    if (token.kind == SY_ASM_END) {
        return true;
    }
    bool like_comment = token.text.bytes[0] == '#' || token.text.bytes[0] == '/';
    return SY_ASM_ERROR(
        self, token.place, "Unexpected '%s': %s takes nothing more.%s",
        sy_excerpt_of(token.text).text, subject,
        like_comment ? " Write one instruction a line, and start a comment with ';'." : "");
}
