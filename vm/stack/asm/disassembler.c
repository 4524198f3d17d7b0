/* Writes a module as assembly, which assembles back to the same bytes. */

#include "vm/stack/asm/assembler.h"
#include "vm/stack/asm/tokens.h"
#include "vm/stack/bytecode/builtin_table.h"
#include "vm/support/number.h"
#include "vm/support/slices.h"

enum {
    /* Source positions are aligned at this column in the first ALIGNED_LINES lines. Nobody reads
     * further than that, and the spaces would double the listing's size. */
    PLACE_COLUMN = 36,
    ALIGNED_LINES = 20000,
    /* A longer string or name is written once and then referred to by number, which keeps a
     * listing's size in proportion to its module's. */
    LONGEST_REPEATED_STRING = 60,
    LONGEST_IDENTIFIER = 60,
};

typedef struct {
    const sy_bytecode *module;
    sy_writer text;
    size_t line_start;
    uint32_t *source_lines;
    size_t line_count;
    size_t line_capacity;
    sy_listed_instruction *instructions;
    size_t instruction_count;
    size_t instruction_capacity;

    sy_arena arena;
    sy_text *identifiers; /* for each function */
    uint32_t *entries;    /* for each constant, its .const entry plus one, or 0 */
    bool one_per_line;    /* no two neighbours share a source line, so .line would be noise */
    bool has_line;
    uint32_t line; /* from the last .line */
} disassembler;

/* Returns zeroed memory, which is freed with the disassembler's arena. */
static void *allocate(disassembler *self, size_t count, size_t size) {
    void *memory = sy_arena_allocate(&self->arena, count * size);
    self->text.failed |= memory == NULL;
    return memory == NULL ? NULL : memset(memory, 0, count * size);
}

/* ---- Writing ---- */

static void put(disassembler *self, const char *text) {
    sy_write_bytes(&self->text, text, strlen(text));
}

static void put_text(disassembler *self, sy_text text) {
    sy_write_bytes(&self->text, text.bytes, text.length);
}

static void put_int(disassembler *self, int64_t value) {
    char digits[SY_NUMBER_TEXT_BYTES];
    sy_write_bytes(&self->text, digits, sy_format_int(value, digits));
}

static void put_numbered(disassembler *self, const char *prefix, int64_t value) {
    put(self, prefix);
    put_int(self, value);
}

static void end_line(disassembler *self, uint32_t source_line) {
    put(self, "\n");
    self->line_start = self->text.length;
    self->text.failed |=
        !SY_ARRAY_APPEND(self->source_lines, self->line_count, self->line_capacity, source_line);
}

static void put_literal(disassembler *self, const sy_constant *constant) {
    if (constant->kind == SY_CONSTANT_STRING) {
        sy_asm_quote(constant->string, &self->text);
    } else if (constant->kind == SY_CONSTANT_INT) {
        put_int(self, constant->integer);
    } else {
        char digits[SY_NUMBER_TEXT_BYTES];
        sy_text real = {digits, sy_format_float(constant->real, digits)};
        put_text(self, real);
        put(self, sy_asm_looks_like_int(real) ? ".0" : "");
    }
}

static void put_name(disassembler *self, sy_text name) {
    if (sy_asm_is_name(name)) {
        put_text(self, name);
    } else {
        sy_asm_quote(name, &self->text);
    }
}

/* ---- Function identifiers and the constant table ---- */

static bool can_identify(sy_text name) {
    return name.length <= LONGEST_IDENTIFIER && sy_asm_is_name(name);
}

/* Gives the function the identifier, unless another has it. */
static void claim(disassembler *self, sy_names *taken, uint32_t function, sy_text identifier) {
    uint32_t count = taken->count;
    uint32_t number = sy_names_add(taken, identifier, &self->arena);
    self->text.failed |= number == SY_NO_NAME;
    if (number == count) {
        self->identifiers[function] = taken->items[number];
    }
}

/* The first function with a given name keeps it as its identifier. The others get name$number. */
static void choose_identifiers(disassembler *self) {
    const sy_bytecode *module = self->module;
    sy_names taken = {0};
    for (uint32_t function = 1; function < module->function_count; function++) {
        sy_text name = module->names.items[module->functions[function].name];
        if (can_identify(name)) {
            claim(self, &taken, function, name);
        }
    }
    for (uint32_t function = 1; function < module->function_count; function++) {
        sy_text name = module->names.items[module->functions[function].name];
        sy_text stem = can_identify(name) ? name : SY_TEXT("function");
        /* No two functions try the same number, so this takes linear time in all. */
        for (uint64_t number = function;
             self->identifiers[function].length == 0 && !self->text.failed;
             number += module->function_count) {
            char identifier[LONGEST_IDENTIFIER + SY_NUMBER_TEXT_BYTES];
            int length = snprintf(identifier, sizeof identifier, "%.*s$%llu", (int)stem.length,
                                  stem.bytes, (unsigned long long)number);
            claim(self, &taken, function, (sy_text){identifier, (size_t)length});
        }
    }
    sy_names_free(&taken);
}

/* Whether the string may be long once it is quoted, where an escaped byte takes up to four. */
static bool is_long(sy_text string) {
    size_t length = string.length;
    for (size_t index = 0; index < string.length && length <= LONGEST_REPEATED_STRING; index++) {
        length += sy_asm_is_plain(string.bytes[index]) ? 0 : 3;
    }
    return length > LONGEST_REPEATED_STRING;
}

/* Whether the constant needs a .const entry. A small int does, because the assembler would turn its
 * literal into ICONST. */
static bool needs_entry(const sy_constant *constant, bool repeated) {
    if (constant->kind == SY_CONSTANT_INT) {
        return constant->integer == (int32_t)constant->integer;
    }
    return constant->kind == SY_CONSTANT_STRING && repeated && is_long(constant->string);
}

static void put_constant_table(disassembler *self, bool *used) {
    const sy_bytecode *module = self->module;
    uint32_t count = 0;
    for (uint32_t number = 0; number < module->function_count; number++) {
        const sy_function *function = &module->functions[number];
        for (uint32_t index = 0; index < function->length; index++) {
            uint32_t constant = function->code[index].operand;
            if (function->code[index].opcode != SY_OP_LOADCONST || self->entries[constant] != 0) {
                continue;
            }
            if (needs_entry(&module->constants[constant], used[constant])) {
                put(self, ".const ");
                put_literal(self, &module->constants[constant]);
                put_numbered(self, " ; ", count);
                end_line(self, 0);
                self->entries[constant] = ++count;
            }
            used[constant] = true;
        }
    }
}

static bool has_one_instruction_per_line(const sy_bytecode *module) {
    for (uint32_t number = 0; number < module->function_count; number++) {
        const sy_function *function = &module->functions[number];
        for (uint32_t index = 1; index < function->length; index++) {
            if (function->code[index].line == function->code[index - 1].line) {
                return false;
            }
        }
    }
    return true;
}

/* ---- Code ---- */

static void put_operand(disassembler *self, const sy_instruction *instruction,
                        const uint32_t *labels) {
    uint32_t operand = instruction->operand;
    switch (sy_opcodes[instruction->opcode].operand) {
    case SY_OPERAND_CONSTANT:
        if (self->entries[operand] == 0) {
            put_literal(self, &self->module->constants[operand]);
        } else {
            put_int(self, self->entries[operand] - 1);
        }
        break;
    case SY_OPERAND_LABEL:
        put_numbered(self, "L", labels[operand]);
        break;
    case SY_OPERAND_NAME:
    case SY_OPERAND_METHOD:
        put_name(self, self->module->names.items[operand]);
        break;
    case SY_OPERAND_FUNCTION:
        put_text(self, self->identifiers[operand]);
        break;
    case SY_OPERAND_BUILTIN:
        put(self, sy_builtins[operand].name);
        break;
    default:
        put_int(self, (int32_t)operand);
    }
}

static const char *mnemonic_of(const disassembler *self, const sy_instruction *instruction) {
    /* An int after LOADCONST would be read as an index, so a 64-bit int is written with ICONST. */
    bool wide_int = instruction->opcode == SY_OP_LOADCONST &&
                    self->module->constants[instruction->operand].kind == SY_CONSTANT_INT &&
                    self->entries[instruction->operand] == 0;
    return sy_opcodes[wide_int ? SY_OP_ICONST : instruction->opcode].mnemonic;
}

static void put_place(disassembler *self, const sy_instruction *instruction) {
    static const char spaces[PLACE_COLUMN] = {[0 ... PLACE_COLUMN - 1] = ' '};
    size_t width = self->text.length - self->line_start;
    bool aligned = width < PLACE_COLUMN && self->line_count < ALIGNED_LINES;
    sy_write_bytes(&self->text, spaces, aligned ? PLACE_COLUMN - width : 1);
    put(self, "@");
    if (self->one_per_line) {
        put_int(self, instruction->line);
        put(self, ":");
    }
    put_int(self, instruction->column);
}

/* Records where the instruction that was just written, from `start` on, lies in the listing. */
static void note_instruction(disassembler *self, size_t start) {
    sy_listed_instruction listed = {start, (uint32_t)(self->text.length - start),
                                    (uint32_t)self->line_count + 1};
    self->text.failed |= !SY_ARRAY_APPEND(self->instructions, self->instruction_count,
                                          self->instruction_capacity, listed);
}

static void put_instruction(disassembler *self, const sy_instruction *instruction,
                            const uint32_t *labels) {
    if (!self->one_per_line && (!self->has_line || self->line != instruction->line)) {
        self->has_line = true;
        self->line = instruction->line;
        put_numbered(self, ".line ", instruction->line);
        end_line(self, 0);
    }
    sy_operand_kind kind = sy_opcodes[instruction->opcode].operand;
    put(self, "    ");
    size_t start = self->text.length;
    put(self, mnemonic_of(self, instruction));
    if (sy_operand_has_value(kind)) {
        put(self, " ");
        put_operand(self, instruction, labels);
    }
    if (sy_operand_has_arguments(kind)) {
        put_numbered(self, " ", instruction->argument_count);
    }
    note_instruction(self, start);
    put_place(self, instruction);
    end_line(self, instruction->line);
}

/* Returns a label number for each instruction and for the function's end, or 0 where no jump
 * leads. */
static uint32_t *number_labels(disassembler *self, const sy_function *function) {
    uint32_t *labels = allocate(self, (size_t)function->length + 1, sizeof *labels);
    if (labels == NULL) {
        return NULL;
    }
    for (uint32_t index = 0; index < function->length; index++) {
        if (sy_opcodes[function->code[index].opcode].operand == SY_OPERAND_LABEL) {
            labels[function->code[index].operand] = 1;
        }
    }
    uint32_t count = 0;
    for (uint32_t index = 0; index <= function->length; index++) {
        labels[index] = labels[index] == 0 ? 0 : ++count;
    }
    return labels;
}

static void put_code(disassembler *self, const sy_function *function) {
    const uint32_t *labels = number_labels(self, function);
    for (uint32_t index = 0; labels != NULL && index <= function->length; index++) {
        if (labels[index] != 0) {
            put_numbered(self, "L", labels[index]);
            put(self, ":");
            end_line(self, 0);
        }
        if (index < function->length) {
            put_instruction(self, &function->code[index], labels);
        }
    }
}

static void put_function(disassembler *self, uint32_t number) {
    const sy_function *function = &self->module->functions[number];
    sy_text name = self->module->names.items[function->name];
    sy_text identifier = self->identifiers[number];
    end_line(self, 0);
    put(self, ".func ");
    put_text(self, identifier);
    put_numbered(self, " ", function->arity);
    if (!sy_texts_equal(name, identifier)) {
        put(self, " ");
        sy_asm_quote(name, &self->text);
    }
    end_line(self, 0);
    for (uint32_t index = 0; index < function->capture_count; index++) {
        put_numbered(self,
                     function->captures[index].is_local ? ".capture local " : ".capture upvalue ",
                     function->captures[index].index);
        end_line(self, 0);
    }
    self->has_line = false;
    put_code(self, function);
    put(self, ".end");
    end_line(self, 0);
}

static void put_module(disassembler *self) {
    const sy_bytecode *module = self->module;
    self->identifiers = allocate(self, module->function_count, sizeof *self->identifiers);
    self->entries = allocate(self, module->constant_count, sizeof *self->entries);
    bool *used = allocate(self, module->constant_count, sizeof *used);
    if (self->identifiers == NULL || self->entries == NULL || used == NULL) {
        return;
    }
    choose_identifiers(self);
    if (module->float_numbers) {
        put(self, ".numbers float");
        end_line(self, 0);
    }
    put_constant_table(self, used);
    put_code(self, &module->functions[SY_MAIN_FUNCTION]);
    for (uint32_t number = 1; number < module->function_count && !self->text.failed; number++) {
        put_function(self, number);
    }
}

sy_status sy_bytecode_disassemble(const sy_bytecode *module, sy_listing *listing) {
    disassembler self = {.module = module, .one_per_line = has_one_instruction_per_line(module)};
    put_module(&self);
    size_t length = self.text.length;
    sy_write_byte(&self.text, '\0');
    sy_arena_free(&self.arena);
    *listing = (sy_listing){self.text.bytes,   length,
                            self.source_lines, self.line_count,
                            self.instructions, self.instruction_count};
    if (self.text.failed) {
        sy_listing_free(listing);
        return SY_INTERNAL_ERROR;
    }
    return SY_OK;
}
