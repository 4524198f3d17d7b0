#include "vm/stack/asm/assembler.h"

#include "vm/stack/asm/state.h"
#include "vm/stack/bytecode/verifier.h"

static void define_label(sy_assembler *self, sy_asm_token label) {
    if (sy_asm_is_label(label.text)) {
        sy_asm_define(self, &self->scope->labels, "Label", label.text, label.place,
                      self->scope->body.length);
    } else {
        SY_ASM_ERROR(self, label.place,
                     "'%s' cannot be a label: use letters, digits, '_', '.' and '$'.",
                     sy_excerpt_of(label.text).text);
    }
}

static void read_line(sy_assembler *self) {
    sy_asm_advance(self);
    while (self->token.kind != SY_ASM_END) {
        sy_asm_token word = self->token;
        sy_asm_advance(self);
        if (self->token.kind == SY_ASM_COLON) {
            define_label(self, word);
            sy_asm_advance(self);
        } else if (word.text.bytes[0] == '.') {
            sy_asm_directive(self, word);
            return;
        } else {
            sy_asm_instruction(self, word);
            return;
        }
    }
}

static void read_source(sy_assembler *self) {
    SY_ASM_APPEND(self, self->functions,
                  ((sy_asm_function){.place = {1, 1}, .reliable_length = UINT32_MAX}));
    for (bool more = true; more && !self->builder.out_of_memory;
         more = sy_asm_next_line(&self->scanner)) {
        read_line(self);
    }
    if (self->scope == &self->inner) {
        if (!self->builder.out_of_memory) {
            SY_ASM_ERROR(self, self->functions.items[self->inner.function].place,
                         "This .func has no .end.");
        }
        sy_asm_close_scope(self, &self->inner);
    }
    sy_asm_close_scope(self, &self->main);
}

static bool report_fault(void *context, const sy_fault *fault) {
    sy_assembler *self = context;
    sy_asm_function *function = &self->functions.items[fault->function];
    sy_place place = function->place;
    if (fault->instruction != SY_WHOLE_FUNCTION) {
        const sy_function *faulty = &self->builder.module->functions[fault->function];
        place = sy_place_of(&faulty->code[fault->instruction]);
    }
    if (!fault->about_depth || !function->lacks_code ||
        fault->instruction < function->reliable_length) {
        SY_ASM_ERROR(self, place, "%s", fault->message);
    }
    return true;
}

static void apply_place_overrides(sy_assembler *self) {
    for (size_t index = 0; index < self->place_overrides.count; index++) {
        const sy_asm_place_override *override = &self->place_overrides.items[index];
        sy_function *function = &self->builder.module->functions[override->function];
        sy_instruction *instruction = &function->code[override->instruction];
        if (function->assembly_lines == NULL) {
            function->assembly_lines = calloc(function->length, sizeof *function->assembly_lines);
        }
        if (!sy_builder_allocated(&self->builder, function->assembly_lines != NULL)) {
            return;
        }
        function->assembly_lines[override->instruction] = instruction->line;
        instruction->line = override->place.line;
        instruction->column = override->place.column;
    }
}

sy_status sy_assemble(sy_text source, sy_bytecode **module, sy_errors *errors) {
    sy_assembler self = {.errors = errors,
                         .scanner = {source.bytes, source.bytes + source.length, {1, 1}}};
    self.scope = &self.main;
    if (!sy_builder_start(&self.builder, errors)) {
        return SY_INTERNAL_ERROR;
    }
    read_source(&self);
    sy_asm_resolve(&self);
    bool valid = sy_verify(&self.builder, report_fault, &self) && !self.failed;
    if (valid) {
        sy_asm_warn_of_likely_mistakes(&self);
        apply_place_overrides(&self);
    }
    sy_asm_symbols_free(&self.identifiers);
    free(self.unquoted.bytes);
    free(self.functions.items);
    free(self.references.items);
    free(self.table.items);
    free(self.place_overrides.items);
    free(self.unresolved_jumps.items);
    free(self.all_labels.items);
    sy_names_free(&self.label_names);
    return sy_builder_finish(&self.builder, valid ? SY_OK : SY_COMPILE_ERROR, module, errors);
}
