/* Reads a line that holds a directive, such as .func or .line. */
#include "vm/stack/asm/state.h"
#include "vm/support/slices.h"

static bool inside_function(const sy_assembler *self) {
    return self->scope == &self->inner;
}

static void close_function(sy_assembler *self) {
    sy_asm_close_scope(self, &self->inner);
    self->scope = &self->main;
}

static bool read_signature(sy_assembler *self, sy_text *printed_name) {
    sy_asm_token identifier = self->token;
    if (!sy_asm_is_name(identifier.text)) {
        return sy_asm_expected(self, ".func", "a name");
    }
    sy_asm_define(self, &self->identifiers, "Function", identifier.text, identifier.place,
                  self->inner.function);
    *printed_name = identifier.text;
    sy_asm_advance(self);
    return sy_asm_read_count(self, ".func", "an arity", SY_MAXIMUM_ARGUMENTS + 1,
                             &self->inner.arity) &&
           (self->token.kind != SY_ASM_STRING || sy_asm_read_name(self, ".func", printed_name));
}

/* Opens the function even if the line is faulty, so that its .end does not cause a second error. */
static bool read_func(sy_assembler *self, sy_place place) {
    if (inside_function(self)) {
        SY_ASM_ERROR(self, place, "Functions do not nest: the .func on line %u needs its .end.",
                     self->functions.items[self->inner.function].place.line);
        close_function(self);
    }
    self->inner.function = sy_builder_declare(&self->builder, 0);
    self->scope = &self->inner;
    SY_ASM_APPEND(self, self->functions,
                  ((sy_asm_function){.place = place, .reliable_length = UINT32_MAX}));
    sy_text printed_name = {0};
    bool read = read_signature(self, &printed_name);
    self->builder.module->functions[self->inner.function].name =
        sy_builder_name(&self->builder, printed_name);
    return read;
}

static bool read_end(sy_assembler *self, sy_place place) {
    if (!inside_function(self)) {
        return SY_ASM_ERROR(self, place, "This .end has no .func.");
    }
    close_function(self);
    return true;
}

static bool read_capture(sy_assembler *self, sy_place place) {
    if (!inside_function(self)) {
        return SY_ASM_ERROR(self, place, ".capture belongs between .func and .end.");
    }
    sy_capture capture = {.is_local = sy_spelled_as(self->token.text, "local")};
    bool read = capture.is_local || sy_spelled_as(self->token.text, "upvalue") ||
                sy_asm_expected(self, ".capture", "'local' or 'upvalue'");
    if (read) {
        sy_asm_advance(self);
        read = sy_asm_read_count(self, ".capture", "a variable's number", SY_MAXIMUM_SLOTS - 1,
                                 &capture.index);
    }
    /* A faulty capture still takes a number, so that later captures keep theirs. */
    capture.is_local |= !read;
    sy_builder_capture(&self->builder, &self->inner.body, capture);
    return read;
}

static bool read_const(sy_assembler *self, sy_place place) {
    (void)place;
    sy_constant constant = {0};
    bool read = sy_asm_read_literal(self, ".const", SY_LITERAL_ANY, &constant);
    uint32_t number = sy_builder_constant(&self->builder, read ? constant : (sy_constant){0});
    SY_ASM_APPEND(self, self->table, number);
    return read;
}

static bool read_line(sy_assembler *self, sy_place place) {
    (void)place;
    self->has_line = true;
    self->line.column = 1;
    return sy_asm_read_count(self, ".line", "a line", UINT32_MAX, &self->line.line) &&
           (self->token.kind == SY_ASM_END ||
            sy_asm_read_count(self, ".line", "a column", UINT32_MAX, &self->line.column));
}

static bool read_numbers(sy_assembler *self, sy_place place) {
    (void)place;
    bool floats = sy_spelled_as(self->token.text, "float");
    if (!floats && !sy_spelled_as(self->token.text, "int")) {
        return sy_asm_expected(self, ".numbers", "'int' or 'float'");
    }
    self->builder.module->float_numbers = floats;
    sy_asm_advance(self);
    return true;
}

static const struct {
    const char *name;
    bool (*read)(sy_assembler *self, sy_place place);
} directives[] = {
    {".line", read_line},       {".func", read_func},   {".end", read_end},
    {".capture", read_capture}, {".const", read_const}, {".numbers", read_numbers},
    {".function", read_func},   {".endfunc", read_end},
};

void sy_asm_directive(sy_assembler *self, sy_asm_token word) {
    for (size_t index = 0; index < SY_COUNT_OF(directives); index++) {
        if (sy_spelled_as(word.text, directives[index].name)) {
            if (directives[index].read(self, word.place)) {
                sy_asm_read_line_end(self, directives[index].name);
            }
            return;
        }
    }
    sy_guess guess = {.word = word.text};
    size_t candidates = sy_asm_guesses_allowed(self, word.text, SY_COUNT_OF(directives));
    for (size_t index = 0; index < candidates; index++) {
        sy_guess_consider(&guess, sy_text_of(directives[index].name));
    }
    sy_asm_unknown(self, word.place, "Unknown directive", word.text, guess.best);
    sy_asm_note_missing_code(self);
}
