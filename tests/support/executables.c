#include "tests/support/executables.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/run.h"
#include "vm/support/array.h"

enum { PAGE_BYTES = 4096 };

struct sy_label_use {
    size_t offset;
    sy_riscv_instruction instruction;
    sy_label label;
};

/* ---- Encoding ---- */

#define FORM(mask, bits, name, ...) {mask, bits, SY_RISCV_##name},
const sy_compressed_form sy_compressed_forms[] = {SY_RISCV_COMPRESSED(FORM)};
const size_t sy_compressed_form_count = SY_COUNT_OF(sy_compressed_forms);

size_t sy_compressed_form_of(uint16_t half) {
    size_t row = 0;
    while (row < sy_compressed_form_count &&
           (half & sy_compressed_forms[row].mask) != sy_compressed_forms[row].bits) {
        row++;
    }
    return row;
}

sy_riscv_instruction sy_decode_half(uint16_t half) {
    sy_riscv_instruction decoded = sy_riscv_decode((sy_text){(char *)&half, sizeof half});
    decoded.rd = decoded.rd == SY_RISCV_DISCARD ? SY_RISCV_ZERO : decoded.rd;
    return decoded;
}

/* Searches the rows of the opcode for the bits that decode to the instruction. */
static uint32_t encode_compressed(sy_riscv_instruction wanted) {
    for (size_t row = 0; row < sy_compressed_form_count; row++) {
        const sy_compressed_form *form = &sy_compressed_forms[row];
        for (uint32_t free = 0; form->opcode == wanted.opcode && free <= UINT16_MAX;
             free = ((free | form->mask) + 1) & ~(uint32_t)form->mask) {
            sy_riscv_instruction found = sy_decode_half((uint16_t)(form->bits | free));
            if (found.opcode == wanted.opcode && found.rd == wanted.rd && found.rs1 == wanted.rs1 &&
                found.rs2 == wanted.rs2 && found.immediate == wanted.immediate) {
                return form->bits | free;
            }
        }
    }
    fail_msg("%s has no such compressed form", sy_riscv_definition_of(&wanted)->mnemonic);
    return 0;
}

static uint32_t encode_operand(sy_riscv_instruction instruction, char operand) {
    uint32_t number = (uint32_t)instruction.immediate;
    switch (operand) {
    case 'd':
    case 'D':
        return (instruction.rd & 31U) << 7;
    case 's':
    case 'S':
        return (instruction.rs1 & 31U) << 15;
    case 't':
    case 'T':
        return (instruction.rs2 & 31U) << 20;
    case 'R':
        return (instruction.rs3 & 31U) << 27;
    case 'z':
        return (uint32_t)instruction.small << 15;
    case 'm':
        return (uint32_t)instruction.rounding << 12;
    case 'i':
    case 'h':
    case 'c':
        return number << 20;
    case 'o':
        return number >> 5 << 25 | (number & 31) << 7;
    case 'b':
        assert_in_range(number + 0x1000, 0, 0x1FFF);
        return (number & 0x1000) << 19 | (number & 0x7E0) << 20 | (number & 0x1E) << 7 |
               (number & 0x800) >> 4;
    case 'j':
        return (number & 0x100000) << 11 | (number & 0x7FE) << 20 | (number & 0x800) << 9 |
               (number & 0xFF000);
    case 'u':
        return number & 0xFFFFF000;
    default:
        return 0;
    }
}

static uint32_t encode_full(sy_riscv_instruction instruction) {
    const sy_riscv_definition *definition = sy_riscv_definition_of(&instruction);
    uint32_t word = definition->bits;
    for (const char *operand = definition->operands; *operand != '\0'; operand++) {
        word |= encode_operand(instruction, *operand);
    }
    return word;
}

static void write_instruction(char *place, sy_riscv_instruction instruction) {
    bool is_short = instruction.length == 2;
    uint32_t word = is_short ? encode_compressed(instruction) : encode_full(instruction);
    memcpy(place, &word, is_short ? 2 : 4);
}

/* ---- Code ---- */

static char *extend(sy_guest_code *code, size_t length) {
    assert_true(SY_ARRAY_RESERVE(code->bytes, code->capacity, code->length + length));
    code->length += length;
    return code->bytes + code->length - length;
}

void sy_code_add_half(sy_guest_code *code, uint16_t half) {
    memcpy(extend(code, sizeof half), &half, sizeof half);
}

void sy_code_add(sy_guest_code *code, sy_riscv_instruction instruction) {
    write_instruction(extend(code, instruction.length == 2 ? 2 : 4), instruction);
}

void sy_code_add_towards(sy_guest_code *code, sy_riscv_instruction instruction, sy_label label) {
    assert_true(SY_ARRAY_RESERVE(code->uses, code->use_capacity, code->use_count + 1));
    code->uses[code->use_count++] = (struct sy_label_use){code->length, instruction, label};
    extend(code, instruction.length == 2 ? 2 : 4);
}

static int64_t low_part(uint64_t value) {
    return (int64_t)(value << 52) >> 52;
}

void sy_code_load_constant(sy_guest_code *code, unsigned rd, uint64_t value) {
    int64_t low = low_part(value);
    uint64_t rest = value - (uint64_t)low;
    if (rest == 0) {
        sy_code_add(code, SY_INSTRUCTION(ADDI, rd, 0, 0, low));
    } else if ((int64_t)value == (int32_t)value) {
        sy_code_add(code, SY_INSTRUCTION(LUI, rd, 0, 0, rest));
        sy_code_add(code, SY_INSTRUCTION(ADDIW, rd, rd, 0, low));
    } else {
        int shift = __builtin_ctzll(rest);
        sy_code_load_constant(code, rd, (uint64_t)((int64_t)rest >> shift));
        sy_code_add(code, SY_INSTRUCTION(SLLI, rd, rd, 0, shift));
        sy_code_add(code, SY_INSTRUCTION(ADDI, rd, rd, 0, low));
    }
}

sy_label sy_code_new_label(sy_guest_code *code) {
    assert_true(SY_ARRAY_RESERVE(code->labels, code->label_capacity, code->label_count + 1));
    code->labels[code->label_count] = 0;
    return code->label_count++;
}

void sy_code_place(sy_guest_code *code, sy_label label) {
    code->labels[label] = code->origin + code->length;
}

sy_text sy_code_finish(sy_guest_code *code) {
    for (size_t index = 0; index < code->use_count; index++) {
        struct sy_label_use use = code->uses[index];
        assert_int_not_equal(code->labels[use.label], 0);
        use.instruction.immediate += (int32_t)(code->labels[use.label] - code->origin - use.offset);
        if (use.instruction.opcode == SY_RISCV_AUIPC) {
            char *next = code->bytes + use.offset + 4;
            sy_riscv_instruction second = sy_riscv_decode((sy_text){next, 4});
            second.rd = second.rd == SY_RISCV_DISCARD ? SY_RISCV_ZERO : second.rd;
            second.immediate = (int32_t)low_part((uint64_t)use.instruction.immediate);
            use.instruction.immediate -= second.immediate;
            write_instruction(next, second);
        }
        write_instruction(code->bytes + use.offset, use.instruction);
    }
    return (sy_text){code->bytes, code->length};
}

void sy_code_free(sy_guest_code *code) {
    free(code->bytes);
    free(code->labels);
    free(code->uses);
}

/* ---- Files ---- */

sy_text sy_test_link(const sy_test_segment *segments, size_t count) {
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = EM_RISCV,
        .e_version = EV_CURRENT,
        .e_entry = segments[0].address,
        .e_phoff = sizeof header,
        .e_flags = EF_RISCV_RVC | EF_RISCV_FLOAT_ABI_DOUBLE,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = (uint16_t)count,
    };
    size_t capacity = PAGE_BYTES;
    for (size_t index = 0; index < count; index++) {
        capacity += segments[index].content.length + (size_t)2 * PAGE_BYTES;
    }
    char *file = calloc(1, capacity);
    assert_non_null(file);
    memcpy(file, &header, sizeof header);
    size_t length = sizeof header + count * sizeof(Elf64_Phdr);
    for (size_t index = 0; index < count; index++) {
        const sy_test_segment *segment = &segments[index];
        size_t offset =
            (length + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES + segment->address % PAGE_BYTES;
        Elf64_Phdr row = {.p_type = PT_LOAD,
                          .p_flags = segment->flags,
                          .p_offset = offset,
                          .p_vaddr = segment->address,
                          .p_filesz = segment->content.length,
                          .p_memsz = segment->size == 0 ? segment->content.length : segment->size,
                          .p_align = PAGE_BYTES};
        memcpy(file + sizeof header + index * sizeof row, &row, sizeof row);
        if (row.p_filesz > 0) {
            memcpy(file + offset, segment->content.bytes, row.p_filesz);
            length = offset + row.p_filesz;
        }
    }
    return (sy_text){file, length};
}
