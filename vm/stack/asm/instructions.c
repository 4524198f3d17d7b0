/* Reads a line that holds an instruction. */
#include "vm/stack/asm/state.h"
#include "vm/stack/bytecode/builtin_table.h"
#include "vm/support/slices.h"

/* What has been read of one instruction's line. */
typedef struct {
    const char *subject; /* its mnemonic, for messages */
    sy_instruction instruction;
    bool deferred; /* the operand waits for the second pass */
    sy_asm_reference reference;
    bool placed; /* .line or @ gives it a place other than its own */
    sy_place place;
} parsed_line;

static bool read_pushed_literal(sy_assembler *self, parsed_line *line, sy_literal_form form) {
    sy_constant constant = {0};
    if (!sy_asm_read_literal(self, line->subject, form, &constant)) {
        return false;
    }
    if (constant.kind == SY_CONSTANT_INT && constant.integer == (int32_t)constant.integer) {
        line->instruction.opcode = SY_OP_ICONST;
        line->instruction.operand = (uint32_t)constant.integer;
    } else {
        line->instruction.opcode = SY_OP_LOADCONST;
        line->instruction.operand = sy_builder_constant(&self->builder, constant);
    }
    return true;
}

static void defer(const sy_assembler *self, parsed_line *line) {
    line->deferred = true;
    line->reference = (sy_asm_reference){.function = self->scope->function,
                                         .instruction = self->scope->body.length,
                                         .text = self->token.text,
                                         .place = self->token.place,
                                         .argument_count = -1};
}

static bool read_constant(sy_assembler *self, parsed_line *line) {
    if (!sy_asm_looks_like_int(self->token.text)) {
        return read_pushed_literal(self, line, SY_LITERAL_ANY);
    }
    defer(self, line);
    return sy_asm_read_count(self, line->subject, "an index", SY_MAXIMUM_TABLE_ENTRIES - 1,
                             &line->instruction.operand);
}

static bool read_target(sy_assembler *self, parsed_line *line, const char *needed) {
    if (!sy_asm_is_label(self->token.text)) {
        return sy_asm_expected(self, line->subject, needed);
    }
    defer(self, line);
    sy_asm_advance(self);
    return true;
}

/* CALL may give its number of arguments, which the second pass checks against the arity. */
static bool read_function(sy_assembler *self, parsed_line *line) {
    if (!read_target(self, line, "a function's name")) {
        return false;
    }
    if (line->instruction.opcode != SY_OP_CALL || !sy_asm_looks_like_int(self->token.text)) {
        return true;
    }
    uint32_t count = 0;
    bool read =
        sy_asm_read_count(self, line->subject, "an argument count", SY_MAXIMUM_ARGUMENTS, &count);
    line->reference.argument_count = (int)count;
    return read;
}

static bool read_name(sy_assembler *self, parsed_line *line) {
    uint8_t opcode = line->instruction.opcode;
    if ((opcode == SY_OP_LOAD || opcode == SY_OP_STORE) &&
        sy_asm_looks_like_int(self->token.text)) {
        return SY_ASM_ERROR(self, self->token.place,
                            "%s needs a global's name. For a numbered local, use %s_LOCAL.",
                            line->subject, sy_opcodes[opcode].mnemonic);
    }
    sy_text name;
    if (!sy_asm_read_name(self, line->subject, &name)) {
        return false;
    }
    line->instruction.operand = sy_builder_name(&self->builder, name);
    return true;
}

static bool read_builtin(sy_assembler *self, parsed_line *line) {
    sy_place place = self->token.place;
    sy_guess guess = {0};
    if (!sy_asm_read_name(self, line->subject, &guess.word)) {
        return false;
    }
    line->instruction.operand = sy_builtin_find(guess.word.bytes, guess.word.length);
    if (line->instruction.operand != SY_BUILTIN_COUNT) {
        return true;
    }
    const sy_mnemonic *mnemonic = sy_mnemonic_find(&self->mnemonics, guess.word);
    if (mnemonic != NULL && mnemonic->opcode == SY_OP_PRINT) {
        return SY_ASM_ERROR(self, place, "Unknown builtin '%s'. Use the instruction PRINT.",
                            sy_excerpt_of(guess.word).text);
    }
    size_t candidates = sy_asm_guesses_allowed(self, guess.word, SY_BUILTIN_COUNT);
    for (size_t index = 0; index < candidates; index++) {
        sy_guess_consider(&guess, sy_text_of(sy_builtins[index].name));
    }
    return sy_asm_unknown(self, place, "Unknown builtin", guess.word, guess.best);
}

static bool read_operand(sy_assembler *self, parsed_line *line, sy_operand_kind kind) {
    uint32_t *operand = &line->instruction.operand;
    switch (kind) {
    case SY_OPERAND_INT:
        return read_pushed_literal(self, line, SY_LITERAL_INT);
    case SY_OPERAND_CONSTANT:
        return read_constant(self, line);
    case SY_OPERAND_LABEL:
        return read_target(self, line, "a label");
    case SY_OPERAND_FUNCTION:
        return read_function(self, line);
    case SY_OPERAND_NAME:
    case SY_OPERAND_METHOD:
        return read_name(self, line);
    case SY_OPERAND_BUILTIN:
        return read_builtin(self, line);
    case SY_OPERAND_LOCAL:
    case SY_OPERAND_UPVALUE:
        return sy_asm_read_count(self, line->subject, "a variable's number", SY_MAXIMUM_SLOTS - 1,
                                 operand);
    case SY_OPERAND_COUNT:
        return sy_asm_read_count(self, line->subject, "a count", SY_MAXIMUM_SLOTS, operand);
    default:
        return true;
    }
}

/* PUSH also takes the three values that are not constants. */
static bool read_keyword_value(sy_assembler *self, parsed_line *line) {
    static const struct {
        const char *word;
        uint8_t opcode;
    } values[] = {{"nil", SY_OP_PUSH_NIL}, {"true", SY_OP_PUSH_TRUE}, {"false", SY_OP_PUSH_FALSE}};
    for (size_t index = 0; index < SY_COUNT_OF(values); index++) {
        if (sy_spelled_as(self->token.text, values[index].word)) {
            line->instruction.opcode = values[index].opcode;
            sy_asm_advance(self);
            return true;
        }
    }
    return false;
}

static bool read_operands(sy_assembler *self, parsed_line *line, const sy_mnemonic *mnemonic) {
    if (mnemonic->literal == SY_LITERAL_ANY && read_keyword_value(self, line)) {
        return true;
    }
    if (mnemonic->literal != SY_LITERAL_NONE) {
        return read_pushed_literal(self, line, mnemonic->literal);
    }
    sy_operand_kind kind = sy_opcodes[mnemonic->opcode].operand;
    uint32_t count = 0;
    bool read =
        read_operand(self, line, kind) &&
        (!sy_operand_has_arguments(kind) ||
         sy_asm_read_count(self, line->subject, "an argument count", SY_MAXIMUM_ARGUMENTS, &count));
    line->instruction.argument_count = (uint8_t)count;
    return read;
}

/* Reads the optional @column or @line:column that ends an instruction. */
static bool read_place(sy_assembler *self, parsed_line *line) {
    line->placed = self->has_line;
    if (self->has_line) {
        line->place = self->line;
    }
    if (self->token.kind != SY_ASM_WORD || self->token.text.bytes[0] != '@') {
        return true;
    }
    line->placed = true;
    self->token.text.bytes++;
    self->token.text.length--;
    if (!sy_asm_read_count(self, "@", "a number", UINT32_MAX, &line->place.column)) {
        return false;
    }
    if (self->token.kind != SY_ASM_COLON) {
        return true;
    }
    sy_asm_advance(self);
    line->place.line = line->place.column;
    return sy_asm_read_count(self, "@", "a column", UINT32_MAX, &line->place.column);
}

static void emit(sy_assembler *self, const parsed_line *line) {
    sy_asm_scope *scope = self->scope;
    if (line->placed) {
        sy_asm_place_override override = {scope->function, scope->body.length, line->place};
        SY_ASM_APPEND(self, self->place_overrides, override);
    }
    if (line->deferred && sy_opcodes[line->instruction.opcode].operand == SY_OPERAND_LABEL) {
        SY_ASM_APPEND(self, scope->jumps, line->reference);
        sy_asm_end_reliable_code(self, scope->function, scope->body.length + 1, false);
    } else if (line->deferred) {
        SY_ASM_APPEND(self, self->references, line->reference);
    }
    sy_builder_emit(&self->builder, &scope->body, line->instruction);
}

static void report_unknown(sy_assembler *self, sy_asm_token word) {
    if (word.text.bytes[0] == '#' || word.text.bytes[0] == '/') {
        SY_ASM_ERROR(self, word.place, "Unknown instruction '%s'. A comment starts with ';'.",
                     sy_excerpt_of(word.text).text);
        return;
    }
    bool may_guess = sy_asm_guesses_allowed(self, word.text, sy_mnemonic_count) > 0;
    const char *hint = may_guess ? sy_advice_for_mnemonic(word.text) : NULL;
    if (hint != NULL) {
        sy_asm_error_with_hint(self, word.place, hint, "Unknown instruction '%s'.",
                               sy_excerpt_of(word.text).text);
        return;
    }
    sy_guess guess = may_guess ? sy_guess_mnemonic(word.text) : (sy_guess){0};
    sy_asm_unknown(self, word.place, "Unknown instruction", word.text, guess.best);
}

static bool read_instruction(sy_assembler *self, sy_asm_token word, parsed_line *line) {
    const sy_mnemonic *mnemonic = sy_mnemonic_find(&self->mnemonics, word.text);
    if (mnemonic == NULL) {
        report_unknown(self, word);
        return false;
    }
    line->subject = mnemonic->name;
    line->instruction.opcode = mnemonic->opcode;
    return read_operands(self, line, mnemonic) && read_place(self, line) &&
           sy_asm_read_line_end(self, line->subject);
}

void sy_asm_instruction(sy_assembler *self, sy_asm_token word) {
    parsed_line line = {.instruction = {.line = word.place.line, .column = word.place.column},
                        .place = word.place};
    if (read_instruction(self, word, &line)) {
        emit(self, &line);
    } else {
        sy_asm_note_missing_code(self);
    }
}
