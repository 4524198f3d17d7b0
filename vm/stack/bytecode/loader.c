/* Reads a .syb file. This checks its shape; what the code means is left to the verifier.
 *
 * After the first fault every read gives 0, so only loops need to look for one. Memory is taken
 * as entries are read, never on the word of a count. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vm/stack/bytecode/format.h"
#include "vm/stack/bytecode/verifier.h"
#include "vm/support/array.h"
#include "vm/support/errors.h"
#include "vm/support/slices.h"

/* A listing spells a name out at each use, so a small file could otherwise ask for a vast one.
 * No source comes near this. */
#define MAXIMUM_SPELLED_BYTES (4 * SY_MAXIMUM_SOURCE_BYTES)

/* From a table's numbers in the file to the builder's, which has no duplicates. */
typedef struct {
    uint32_t *numbers;
    size_t count;
    size_t capacity;
} table;

typedef struct {
    sy_builder builder;
    sy_errors *errors;
    sy_text file;
    size_t offset;
    bool failed;
    table names;
    table constants;
    sy_place place; /* of the instruction read last */
    uint32_t instructions_left;
    uint32_t captures_left;
    size_t spelled_bytes;
} loader;

static bool is_sound(const loader *self) {
    return !self->failed && !self->builder.out_of_memory;
}

SY_PRINTF(2) static void fail(loader *self, const char *format, ...) {
    if (self->failed) {
        return;
    }
    self->failed = true;
    char message[SY_MAXIMUM_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sy_errors_add(self->errors, 0, 0, "Invalid module at byte %zu: %s.", self->offset, message);
}

static sy_text read_bytes(loader *self, size_t length) {
    if (self->failed || length > self->file.length - self->offset) {
        fail(self, "the file is cut short");
        return (sy_text){"", 0};
    }
    self->offset += length;
    return (sy_text){self->file.bytes + self->offset - length, length};
}

static uint64_t read_fixed(loader *self, size_t length) {
    sy_text bytes = read_bytes(self, length);
    uint64_t value = 0;
    for (size_t index = 0; index < bytes.length; index++) {
        value |= (uint64_t)(uint8_t)bytes.bytes[index] << (8 * index);
    }
    return value;
}

static uint8_t read_byte(loader *self) {
    return (uint8_t)read_fixed(self, 1);
}

static uint32_t read_varint(loader *self) {
    uint64_t value = 0;
    for (int shift = 0; shift < 32; shift += 7) {
        uint8_t byte = read_byte(self);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80 && value <= UINT32_MAX) {
            return (uint32_t)value;
        }
    }
    fail(self, "a number does not fit in 32 bits");
    return 0;
}

static uint32_t read_count(loader *self, uint32_t most, const char *what) {
    uint32_t count = read_varint(self);
    if (count > most) {
        fail(self, "there are too many %s", what);
        return 0;
    }
    return count;
}

static sy_text read_text(loader *self) {
    return read_bytes(self, read_varint(self));
}

static void add_entry(loader *self, table *entries, uint32_t number) {
    if (sy_builder_allocated(&self->builder, SY_ARRAY_RESERVE(entries->numbers, entries->capacity,
                                                              entries->count + 1))) {
        entries->numbers[entries->count++] = number;
    }
}

/* A number past the table is past the builder's too, and the verifier reports it. */
static uint32_t renumber(const table *entries, uint32_t number) {
    return number < entries->count ? entries->numbers[number] : number;
}

static void read_header(loader *self) {
    if (!sy_has_module_magic(self->file)) {
        fail(self, "this is not a Stackyard module, which starts with the bytes 7F 53 59 42");
    }
    read_bytes(self, SY_FORMAT_MAGIC_BYTES);
    unsigned version = (unsigned)read_fixed(self, sizeof(uint16_t));
    if (version != SY_FORMAT_VERSION) {
        fail(self, "its format is version %u, and only version %d can be read", version,
             SY_FORMAT_VERSION);
    }
    unsigned flags = (unsigned)read_fixed(self, sizeof(uint16_t));
    if (flags > SY_FORMAT_FLOAT_NUMBERS) {
        fail(self, "the flags 0x%04X are unknown", flags);
    }
    self->builder.module->float_numbers = flags == SY_FORMAT_FLOAT_NUMBERS;
}

static sy_constant read_constant(loader *self) {
    uint8_t kind = read_byte(self);
    if (kind == SY_CONSTANT_STRING) {
        return (sy_constant){.kind = SY_CONSTANT_STRING, .string = read_text(self)};
    }
    if (kind != SY_CONSTANT_INT && kind != SY_CONSTANT_FLOAT) {
        fail(self, "%u is not a kind of constant", kind);
    }
    /* A float's bits are stored through the union. */
    return (sy_constant){.kind = kind, .integer = (int64_t)read_fixed(self, sizeof(int64_t))};
}

static void read_tables(loader *self) {
    uint32_t count = read_count(self, SY_MAXIMUM_TABLE_ENTRIES, "names");
    for (; count > 0 && is_sound(self); count--) {
        add_entry(self, &self->names, sy_builder_name(&self->builder, read_text(self)));
    }
    count = read_count(self, SY_MAXIMUM_TABLE_ENTRIES, "constants");
    for (; count > 0 && is_sound(self); count--) {
        add_entry(self, &self->constants, sy_builder_constant(&self->builder, read_constant(self)));
    }
}

static uint32_t read_name(loader *self) {
    const sy_names *names = &self->builder.module->names;
    uint32_t name = renumber(&self->names, read_varint(self));
    self->spelled_bytes += name < names->count ? names->items[name].length : 0;
    if (self->spelled_bytes > MAXIMUM_SPELLED_BYTES) {
        fail(self, "the names, counted at each use, come to more than %zu bytes",
             MAXIMUM_SPELLED_BYTES);
    }
    return name;
}

static uint32_t read_operand(loader *self, sy_operand_kind kind) {
    if (sy_operand_is_name(kind)) {
        return read_name(self);
    }
    uint32_t operand = read_varint(self);
    if (kind == SY_OPERAND_CONSTANT) {
        return renumber(&self->constants, operand);
    }
    return kind == SY_OPERAND_INT ? (uint32_t)sy_unzigzag(operand) : operand;
}

static sy_instruction read_instruction(loader *self) {
    sy_instruction instruction = {.opcode = read_byte(self)};
    const sy_opcode_info *info = &sy_opcodes[instruction.opcode];
    if (info->mnemonic == NULL) {
        fail(self, "0x%02X is not an opcode", instruction.opcode);
    }
    if (sy_operand_has_value(info->operand)) {
        instruction.operand = read_operand(self, info->operand);
    }
    if (sy_operand_has_arguments(info->operand)) {
        instruction.argument_count = read_byte(self);
    }
    instruction.line = self->place.line += (uint32_t)sy_unzigzag(read_varint(self));
    instruction.column = self->place.column += (uint32_t)sy_unzigzag(read_varint(self));
    return instruction;
}

static void read_captures(loader *self, sy_body *body) {
    uint32_t count = read_count(self, self->captures_left, "captures");
    self->captures_left -= count;
    for (; count > 0 && is_sound(self); count--) {
        uint32_t stored = read_varint(self);
        sy_capture capture = {.is_local = (stored & 1) != 0, .index = stored >> 1};
        sy_builder_capture(&self->builder, body, capture);
    }
}

static void read_code(loader *self, sy_body *body) {
    uint32_t count = read_count(self, self->instructions_left, "instructions");
    self->instructions_left -= count;
    for (; count > 0 && is_sound(self); count--) {
        sy_builder_emit(&self->builder, body, read_instruction(self));
    }
}

static void read_functions(loader *self) {
    uint32_t count = read_count(self, SY_MAXIMUM_FUNCTIONS, "functions");
    if (count == 0) {
        fail(self, "there is no main program");
    }
    sy_body body = {0};
    read_code(self, &body);
    sy_builder_define(&self->builder, SY_MAIN_FUNCTION, 0, &body);
    for (; count > 1 && is_sound(self); count--) {
        uint32_t function = sy_builder_declare(&self->builder, read_name(self));
        uint32_t arity = read_varint(self);
        read_captures(self, &body);
        read_code(self, &body);
        sy_builder_define(&self->builder, function, arity, &body);
    }
}

bool sy_has_module_magic(sy_text bytes) {
    return sy_text_starts_with(bytes, SY_TEXT(SY_FORMAT_MAGIC));
}

sy_status sy_load(sy_text bytes, sy_bytecode **module, sy_errors *errors) {
    loader self = {.errors = errors,
                   .file = bytes,
                   .instructions_left = SY_MAXIMUM_INSTRUCTIONS,
                   .captures_left = SY_MAXIMUM_CAPTURES};
    if (!sy_builder_start(&self.builder, errors)) {
        return SY_INTERNAL_ERROR;
    }
    read_header(&self);
    read_tables(&self);
    read_functions(&self);
    if (self.offset < bytes.length) {
        fail(&self, "more bytes follow the last function");
    }
    free(self.names.numbers);
    free(self.constants.numbers);
    bool valid = !self.failed && sy_verify(&self.builder, sy_report_fault_by_number, errors);
    return sy_builder_finish(&self.builder, valid ? SY_OK : SY_INVALID_BYTECODE, module, errors);
}
