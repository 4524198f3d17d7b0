/* Labels, function identifiers and the constant table, and the second pass that looks them up. */

#include "vm/stack/asm/state.h"
#include "vm/stack/bytecode/builtin_table.h"

void sy_asm_define(sy_assembler *self, sy_asm_symbols *symbols, const char *kind, sy_text name,
                   sy_place place, uint32_t value) {
    uint32_t count = symbols->names.count;
    uint32_t number = SY_NO_NAME;
    if (SY_ARRAY_RESERVE(symbols->definitions, symbols->capacity, count + 1)) {
        number = sy_names_add(&symbols->names, name, NULL);
    }
    if (!sy_builder_allocated(&self->builder, number != SY_NO_NAME)) {
        return;
    }
    if (number == count) {
        symbols->definitions[number] = (sy_asm_definition){value, place.line};
        return;
    }
    SY_ASM_ERROR(self, place, "%s '%s' is already defined on line %u.", kind,
                 sy_excerpt_of(name).text, symbols->definitions[number].line);
    sy_asm_note_missing_code(self);
}

void sy_asm_symbols_free(sy_asm_symbols *symbols) {
    sy_names_free(&symbols->names);
    free(symbols->definitions);
}

static bool look_up(const sy_asm_symbols *symbols, sy_text name, uint32_t *value) {
    uint32_t number = sy_names_find(&symbols->names, name);
    if (number != SY_NO_NAME) {
        *value = symbols->definitions[number].value;
    }
    return number != SY_NO_NAME;
}

static bool holds(const sy_names *names, sy_text name) {
    return sy_names_find(names, name) != SY_NO_NAME;
}

static sy_text closest(sy_assembler *self, const sy_names *names, sy_text word) {
    enum { MOST_CANDIDATES = 1000 };
    sy_guess guess = {.word = word};
    size_t candidates = sy_asm_guesses_allowed(self, word, SY_MIN(names->count, MOST_CANDIDATES));
    for (size_t index = 0; index < candidates; index++) {
        sy_guess_consider(&guess, names->items[index]);
    }
    return guess.best;
}

/* Replaces an instruction whose error has been reported, so that the verifier does not report it
 * again. */
static void replace_with_halt(sy_assembler *self, const sy_asm_reference *reference,
                              sy_instruction *instruction) {
    *instruction = (sy_instruction){.opcode = SY_OP_HALT};
    sy_asm_end_reliable_code(self, reference->function, reference->instruction, true);
}

void sy_asm_close_scope(sy_assembler *self, sy_asm_scope *scope) {
    for (size_t index = 0; index < scope->jumps.count && !self->builder.out_of_memory; index++) {
        const sy_asm_reference *jump = &scope->jumps.items[index];
        sy_instruction *instruction = &scope->body.code[jump->instruction];
        if (!look_up(&scope->labels, jump->text, &instruction->operand)) {
            sy_asm_unresolved_jump unresolved = {*jump,
                                                 closest(self, &scope->labels.names, jump->text)};
            SY_ASM_APPEND(self, self->unresolved_jumps, unresolved);
            replace_with_halt(self, jump, instruction);
        }
    }
    for (uint32_t index = 0; index < scope->labels.names.count; index++) {
        SY_ASM_APPEND(self, self->all_labels, scope->labels.names.items[index]);
    }
    sy_builder_define(&self->builder, scope->function, scope->arity, &scope->body);
    sy_asm_symbols_free(&scope->labels);
    free(scope->jumps.items);
    *scope = (sy_asm_scope){0};
}

/* Whether any function has this label. Only a faulty source asks, so the table is built on first
 * use. */
static bool is_label(sy_assembler *self, sy_text name) {
    for (; self->all_labels.count > 0; self->all_labels.count--) {
        sy_text label = self->all_labels.items[self->all_labels.count - 1];
        sy_builder_allocated(&self->builder,
                             sy_names_add(&self->label_names, label, NULL) != SY_NO_NAME);
    }
    return holds(&self->label_names, name);
}

static void report_unresolved_jump(sy_assembler *self, const sy_asm_unresolved_jump *unresolved) {
    sy_text name = unresolved->jump.text;
    sy_place place = unresolved->jump.place;
    if (is_label(self, name)) {
        SY_ASM_ERROR(self, place, "Undefined label '%s'. A jump cannot enter or leave a function.",
                     sy_excerpt_of(name).text);
    } else if (holds(&self->identifiers.names, name)) {
        SY_ASM_ERROR(self, place, "Undefined label '%s'. For the function, use CALL.",
                     sy_excerpt_of(name).text);
    } else {
        sy_asm_unknown(self, place, "Undefined label", name, unresolved->guess);
    }
}

static bool check_argument_count(sy_assembler *self, const sy_asm_reference *call,
                                 uint32_t function) {
    uint32_t arity = self->builder.module->functions[function].arity;
    if (call->argument_count < 0 || (uint32_t)call->argument_count == arity) {
        return true;
    }
    return SY_ASM_ERROR(self, call->place,
                        "%s takes %u argument%s, not %d. Its .func is on line %u.",
                        sy_excerpt_of(call->text).text, arity, arity == 1 ? "" : "s",
                        call->argument_count, self->functions.items[function].place.line);
}

static bool resolve_function(sy_assembler *self, const sy_asm_reference *reference,
                             uint32_t *function) {
    sy_text name = reference->text;
    if (look_up(&self->identifiers, name, function)) {
        return check_argument_count(self, reference, *function);
    }
    if (is_label(self, name)) {
        return SY_ASM_ERROR(
            self, reference->place,
            "Undefined function '%s'. That is a label; a function starts with .func.",
            sy_excerpt_of(name).text);
    }
    if (sy_builtin_find(name.bytes, name.length) != SY_BUILTIN_COUNT) {
        return SY_ASM_ERROR(self, reference->place,
                            "Undefined function '%s'. For the builtin, use CALL_BUILTIN.",
                            sy_excerpt_of(name).text);
    }
    return sy_asm_unknown(self, reference->place, "Undefined function", name,
                          closest(self, &self->identifiers.names, name));
}

/* Literals follow the .const entries in the table, wherever in the file they stand. */
static void add_literals_to_table(sy_assembler *self) {
    uint32_t count = self->builder.module->constant_count;
    bool *declared = calloc(count + 1, sizeof *declared);
    if (!sy_builder_allocated(&self->builder, declared != NULL)) {
        return;
    }
    for (size_t index = 0; index < self->table.count; index++) {
        declared[self->table.items[index]] = true;
    }
    for (uint32_t constant = 0; constant < count; constant++) {
        if (!declared[constant]) {
            SY_ASM_APPEND(self, self->table, constant);
        }
    }
    free(declared);
}

static bool resolve_constant(sy_assembler *self, const sy_asm_reference *reference,
                             uint32_t *operand) {
    if (*operand >= self->table.count) {
        return SY_ASM_ERROR(self, reference->place,
                            "There is no constant %u: the table has %zu. To push the number "
                            "itself, use ICONST.",
                            *operand, self->table.count);
    }
    *operand = self->table.items[*operand];
    return true;
}

void sy_asm_resolve(sy_assembler *self) {
    for (size_t index = 0; index < self->unresolved_jumps.count; index++) {
        report_unresolved_jump(self, &self->unresolved_jumps.items[index]);
    }
    if (self->references.count == 0 || self->builder.out_of_memory) {
        return;
    }
    add_literals_to_table(self);
    for (size_t index = 0; index < self->references.count; index++) {
        const sy_asm_reference *reference = &self->references.items[index];
        sy_function *function = &self->builder.module->functions[reference->function];
        sy_instruction *instruction = &function->code[reference->instruction];
        bool resolved = instruction->opcode == SY_OP_LOADCONST
                            ? resolve_constant(self, reference, &instruction->operand)
                            : resolve_function(self, reference, &instruction->operand);
        if (!resolved) {
            replace_with_halt(self, reference, instruction);
        }
    }
}
