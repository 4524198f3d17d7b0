/* Warns of valid Lox that does not do what it would in another language. */
#include "vm/stack/lox/state.h"

void sy_lox_check_escapes(sy_lox *self, const sy_lox_token *string) {
    if (self->warned_of_escape || memchr(string->text.bytes, '\\', string->text.length) == NULL) {
        return;
    }
    sy_place place = string->start;
    for (size_t index = 0; index + 1 < string->text.length; index++) {
        const char *byte = &string->text.bytes[index];
        if (byte[0] == '\\' && byte[1] == 'n') {
            sy_builder_warn(
                &self->builder, place,
                "For a new line, write \"a\" + chr(10) + \"b\". print ends its line by itself.",
                "A string has no escapes, so \\n is a backslash and an n.");
        } else if (byte[0] == '\\' && byte[1] == 't') {
            sy_builder_warn(&self->builder, place, "For a tab, write \"a\" + chr(9) + \"b\".",
                            "A string has no escapes, so \\t is a backslash and a t.");
        } else {
            place = *byte == self->scanner.line_end
                        ? (sy_place){place.line + 1, 1}
                        : (sy_place){place.line, place.column + !sy_continues_character(*byte)};
            continue;
        }
        self->warned_of_escape = true;
        return;
    }
}

void sy_lox_check_decrement(sy_lox *self) {
    if (sy_lox_next_is(self, SY_TOKEN_MINUS) && self->scanner.next < self->scanner.end &&
        *self->scanner.next == '-') {
        sy_builder_warn(&self->builder, self->current.place, "To count down, write i = i - 1.",
                        "-- negates twice, and changes nothing.");
    }
}

void sy_lox_check_main_is_used(sy_lox *self) {
    const sy_bytecode *module = self->builder.module;
    uint32_t name = sy_names_find(&module->names, SY_TEXT("main"));
    const sy_instruction *declaration = NULL;
    for (uint32_t number = 0; name != SY_NO_NAME && number < module->function_count; number++) {
        const sy_function *function = &module->functions[number];
        for (uint32_t index = 0; index < function->length; index++) {
            const sy_instruction *instruction = &function->code[index];
            if (instruction->opcode == SY_OP_LOAD && instruction->operand == name) {
                return;
            }
            if (instruction->opcode == SY_OP_STORE && instruction->operand == name &&
                instruction[-1].opcode == SY_OP_CLOSURE) {
                declaration = instruction - 1;
            }
        }
    }
    if (declaration != NULL) {
        sy_builder_warn(&self->builder, sy_place_of(declaration),
                        "A program runs from the top of its file. Add main(); at the end.",
                        "main() is never called.");
    }
}
