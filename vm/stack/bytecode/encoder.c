/* Writes a module as a .syb file.
 *
 * Names and constants are written in the order of their first use, and unused ones are left out.
 * The bytes therefore depend only on the code, and not on the order in which a compiler met things.
 * That is why a listing assembles back to the same file. */

#include "vm/stack/bytecode/builder.h"
#include "vm/stack/bytecode/format.h"
#include "vm/stack/bytecode/writer.h"

typedef struct {
    uint32_t *numbers; /* for each entry in memory, its number in the file plus one, or 0 */
    uint32_t count;
    sy_writer entries;
} written_table;

typedef struct {
    const sy_bytecode *module;
    written_table names;
    written_table constants;
    sy_writer functions;
    sy_place place; /* of the instruction written last */
} encoder;

static void write_fixed(sy_writer *writer, uint64_t value, int bytes) {
    for (int index = 0; index < bytes; index++) {
        sy_write_byte(writer, (uint8_t)(value >> (8 * index)));
    }
}

static void write_varint(sy_writer *writer, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        sy_write_byte(writer, (uint8_t)(value | 0x80));
    }
    sy_write_byte(writer, (uint8_t)value);
}

static void write_text(sy_writer *writer, sy_text text) {
    write_varint(writer, text.length);
    sy_write_bytes(writer, text.bytes, text.length);
}

static void write_constant(sy_writer *writer, const sy_constant *constant) {
    sy_write_byte(writer, (uint8_t)constant->kind);
    if (constant->kind == SY_CONSTANT_STRING) {
        write_text(writer, constant->string);
    } else {
        /* A float's bits, read through the union. */
        write_fixed(writer, (uint64_t)constant->integer, sizeof constant->integer);
    }
}

static uint32_t use_name(encoder *self, uint32_t name) {
    written_table *names = &self->names;
    if (names->numbers[name] == 0) {
        names->numbers[name] = ++names->count;
        write_text(&names->entries, self->module->names.items[name]);
    }
    return names->numbers[name] - 1;
}

static uint32_t use_constant(encoder *self, uint32_t constant) {
    written_table *constants = &self->constants;
    if (constants->numbers[constant] == 0) {
        constants->numbers[constant] = ++constants->count;
        write_constant(&constants->entries, &self->module->constants[constant]);
    }
    return constants->numbers[constant] - 1;
}

static uint64_t stored_operand(encoder *self, sy_operand_kind kind, uint32_t operand) {
    if (sy_operand_is_name(kind)) {
        return use_name(self, operand);
    }
    if (kind == SY_OPERAND_CONSTANT) {
        return use_constant(self, operand);
    }
    return kind == SY_OPERAND_INT ? sy_zigzag((int32_t)operand) : operand;
}

static void write_instruction(encoder *self, const sy_instruction *instruction) {
    sy_writer *writer = &self->functions;
    sy_operand_kind kind = sy_opcodes[instruction->opcode].operand;
    sy_write_byte(writer, instruction->opcode);
    if (sy_operand_has_value(kind)) {
        write_varint(writer, stored_operand(self, kind, instruction->operand));
    }
    if (sy_operand_has_arguments(kind)) {
        sy_write_byte(writer, instruction->argument_count);
    }
    write_varint(writer, sy_zigzag((int32_t)(instruction->line - self->place.line)));
    write_varint(writer, sy_zigzag((int32_t)(instruction->column - self->place.column)));
    self->place = sy_place_of(instruction);
}

static void write_function(encoder *self, uint32_t number) {
    const sy_function *function = &self->module->functions[number];
    sy_writer *writer = &self->functions;
    if (number != SY_MAIN_FUNCTION) {
        write_varint(writer, use_name(self, function->name));
        write_varint(writer, function->arity);
        write_varint(writer, function->capture_count);
        for (uint32_t index = 0; index < function->capture_count; index++) {
            sy_capture capture = function->captures[index];
            write_varint(writer, (uint64_t)capture.index << 1 | capture.is_local);
        }
    }
    write_varint(writer, function->length);
    for (uint32_t index = 0; index < function->length; index++) {
        write_instruction(self, &function->code[index]);
    }
}

static void move_section(sy_writer *file, uint32_t count, sy_writer *section) {
    write_varint(file, count);
    sy_write_bytes(file, section->bytes, section->length);
    file->failed |= section->failed;
    free(section->bytes);
}

char *sy_bytecode_encode(const sy_bytecode *module, size_t *length) {
    uint32_t *numbers = calloc(module->names.count + module->constant_count + 1, sizeof *numbers);
    if (numbers == NULL) {
        return NULL;
    }
    encoder self = {.module = module,
                    .names.numbers = numbers,
                    .constants.numbers = numbers + module->names.count};
    for (uint32_t number = 0; number < module->function_count; number++) {
        write_function(&self, number);
    }
    free(numbers);

    sy_writer file = {0};
    sy_write_bytes(&file, SY_FORMAT_MAGIC, SY_FORMAT_MAGIC_BYTES);
    write_fixed(&file, SY_FORMAT_VERSION, sizeof(uint16_t));
    write_fixed(&file, module->float_numbers ? SY_FORMAT_FLOAT_NUMBERS : 0, sizeof(uint16_t));
    move_section(&file, self.names.count, &self.names.entries);
    move_section(&file, self.constants.count, &self.constants.entries);
    move_section(&file, module->function_count, &self.functions);
    if (file.failed) {
        free(file.bytes);
        return NULL;
    }
    *length = file.length;
    return file.bytes;
}
