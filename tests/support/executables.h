/* Writes RISC-V code and ELF files in memory, for tests that need exact control of either. */
#pragma once

#include "vm/riscv/isa/instructions.h"

/* ---- Code ---- */

typedef struct {
    uint16_t mask;
    uint16_t bits;
    sy_riscv_opcode opcode;
} sy_compressed_form;

/* The rows of SY_RISCV_COMPRESSED. */
extern const sy_compressed_form sy_compressed_forms[];
extern const size_t sy_compressed_form_count;

/* The first row that fits, or the count of rows if none does. */
size_t sy_compressed_form_of(uint16_t half);
sy_riscv_instruction sy_decode_half(uint16_t half);

typedef size_t sy_label;

/* Starts zeroed, apart from its origin. */
typedef struct {
    uint64_t origin;
    char *bytes;
    size_t length;
    size_t capacity;
    uint64_t *labels;
    size_t label_count;
    size_t label_capacity;
    struct sy_label_use *uses;
    size_t use_count;
    size_t use_capacity;
} sy_guest_code;

void sy_code_add_half(sy_guest_code *code, uint16_t half);
/* Adds the instruction in the form that its length names, which is the full one unless that is 2.
 */
void sy_code_add(sy_guest_code *code, sy_riscv_instruction instruction);
/* The same, for an instruction whose immediate is the distance to a label. An `auipc` shares that
 * distance with the instruction after it. */
void sy_code_add_towards(sy_guest_code *code, sy_riscv_instruction instruction, sy_label label);
void sy_code_load_constant(sy_guest_code *code, unsigned rd, uint64_t value);

#define SY_INSTRUCTION(name, destination, first, second, constant) \
    ((sy_riscv_instruction){.opcode = SY_RISCV_##name,             \
                            .rd = (sy_ir_variable)(destination),   \
                            .rs1 = (sy_ir_variable)(first),        \
                            .rs2 = (sy_ir_variable)(second),       \
                            .immediate = (int32_t)(constant)})

sy_label sy_code_new_label(sy_guest_code *code);
void sy_code_place(sy_guest_code *code, sy_label label);
/* Fills in the distances to labels, and returns the bytes. */
sy_text sy_code_finish(sy_guest_code *code);
void sy_code_free(sy_guest_code *code);

/* ---- Files ---- */

typedef struct {
    uint64_t address;
    uint64_t size; /* in memory; 0 for that of its content */
    sy_text content;
    unsigned flags; /* PF_R and its like */
} sy_test_segment;

/* A static executable that starts at its first segment. The caller frees its bytes. */
sy_text sy_test_link(const sy_test_segment *segments, size_t count);
