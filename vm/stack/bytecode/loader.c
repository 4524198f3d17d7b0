/* Reads a .syb file and checks its structure. The verifier then checks its code.
 *
 * After the first error every read returns 0, so only loops need to check for one. Memory is
 * allocated as entries are read, so a false count in the file cannot cause a large allocation. */

#include "vm/stack/bytecode/format.h"
#include "vm/stack/bytecode/verifier.h"
#include "vm/support/errors.h"
#include "vm/support/slices.h"

/* Limits the total length of names, counted at each use. A listing spells each use out, so a small
 * file could otherwise have a vast listing. No source comes near this limit. */
#define MAXIMUM_SPELLED_BYTES (4 * SY_MAXIMUM_SOURCE_BYTES)

/* Maps the file's numbers for names or constants to the builder's, which merges duplicates. */
typedef struct {
    uint32_t *numbers;
    size_t count;
    size_t capacity;
} loaded_table;

typedef struct {
    sy_builder builder;
    sy_errors *errors;
    sy_text file;
    size_t offset;
    bool failed;
    loaded_table names;
    loaded_table constants;
    sy_place place; /* of the instruction read last */
    uint32_t instructions_left;
    uint32_t captures_left;
    size_t spelled_bytes;
} loader;

static bool is_valid_so_far(const loader *self) {
    return !self->failed && !self->builder.out_of_memory;
}

SY_PRINTF(2) static void fail(loader *self, const char *format, ...) {
    if (self->failed) {
        return;
    }
    self->failed = true;
    char message[SY_MAXIMUM_MESSAGE_BYTES];
    SY_FORMAT_INTO(message, format);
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

static void add_entry(loader *self, loaded_table *entries, uint32_t number) {
    SY_BUILDER_APPEND(&self->builder, entries->numbers, entries->count, entries->capacity, number);
}

/* A number that is out of range stays out of range, and the verifier reports it. */
static uint32_t renumber(const loaded_table *entries, uint32_t number) {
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
    for (; count > 0 && is_valid_so_far(self); count--) {
        add_entry(self, &self->names, sy_builder_name(&self->builder, read_text(self)));
    }
    count = read_count(self, SY_MAXIMUM_TABLE_ENTRIES, "constants");
    for (; count > 0 && is_valid_so_far(self); count--) {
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
    for (; count > 0 && is_valid_so_far(self); count--) {
        uint32_t stored = read_varint(self);
        sy_capture capture = {.is_local = (stored & 1) != 0, .index = stored >> 1};
        sy_builder_capture(&self->builder, body, capture);
    }
}

static void read_code(loader *self, sy_body *body) {
    uint32_t count = read_count(self, self->instructions_left, "instructions");
    self->instructions_left -= count;
    for (; count > 0 && is_valid_so_far(self); count--) {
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
    for (; count > 1 && is_valid_so_far(self); count--) {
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
