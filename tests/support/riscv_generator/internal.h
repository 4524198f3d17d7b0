/* What the generator's files share. A program is made of statements, each of a few instructions
 * that leave the reserved registers fit for the next. */
#pragma once

#include "tests/support/chance.h"
#include "tests/support/executables.h"

enum { POOL_WORDS = 256, FUNCTION_COUNT = 5, LOOP_DEPTH = 4, PHASE_COUNT = 3 };
enum { POOL_OF_INTS, POOL_OF_DOUBLES, POOL_OF_SINGLES, POOL_COUNT };

/* The writable segment, as offsets from its start. A read-only page follows it directly. */
enum {
    RECORD_BYTES = 65 * 8, /* of the registers after a phase; the records lie below SCRATCH */
    SCRATCH = 0x1000,      /* statements load and store here */
    SCRATCH_BYTES = 2048,
    STACK_TOP = 0x5000,
    WRITABLE_BYTES = 0x38000,
    /* Statements may write to the start of a frame. The function's own words follow that. */
    FRAME_SCRATCH_BYTES = 512,
    FRAME_BYTES = 576,
};

typedef struct {
    uint64_t chance;
    sy_guest_code code;
    uint64_t data; /* the address of the writable segment */
    sy_label pools[POOL_COUNT];
    sy_label functions[FUNCTION_COUNT];

    /* The reserved registers, which differ from one program to the next. */
    unsigned base;       /* points to SCRATCH */
    unsigned sum;        /* a hash of the values that have been observed */
    unsigned calls_left; /* bounds recursion */
    unsigned counters[LOOP_DEPTH];
    uint32_t reserved;

    /* The registers that the current loop prefers, whose number sets the register pressure. */
    uint8_t ints[32];
    uint8_t floats[32];
    size_t palette_size;
    unsigned float_share; /* of statements, in eighths */
    unsigned depth;       /* of loops */
    sy_label loop_ends[LOOP_DEPTH];
} generator;

#define BELOW(bound) sy_chance_below(&self->chance, bound)
#define ONE_IN(odds) sy_chance_one_in(&self->chance, odds)
#define AMONG(array) SY_CHANCE_AMONG(&self->chance, array)
#define ADD(...) sy_code_add(&self->code, SY_INSTRUCTION(__VA_ARGS__))
#define ADD_TOWARDS(label, ...) sy_code_add_towards(&self->code, SY_INSTRUCTION(__VA_ARGS__), label)
#define LOAD_CONSTANT(rd, value) sy_code_load_constant(&self->code, rd, (uint64_t)(value))

/* ---- values.c ---- */

uint64_t sy_awkward_value(generator *self, unsigned pool);

/* ---- statements.c ---- */

void sy_choose_palette(generator *self);
/* A register that may be written, and is not `other`. */
unsigned sy_free_register(generator *self, unsigned other);
unsigned sy_any_register(generator *self);
sy_riscv_opcode sy_opcode_between(generator *self, sy_riscv_action first, sy_riscv_action last);
/* The instruction with random operands, whose result goes to a register that may be written. */
sy_riscv_instruction sy_random_instruction(generator *self, sy_riscv_opcode opcode);
/* Random bits that fit a row of the compressed forms, and no row before it. */
uint16_t sy_random_half(generator *self, size_t row);
/* A compressed instruction that only computes. */
uint16_t sy_harmless_half(generator *self);

void sy_add_address_of(generator *self, unsigned rd, sy_label label, int offset);
void sy_add_observation(generator *self, unsigned variable);
/* Adds one instruction that only computes. */
void sy_add_arithmetic(generator *self);
void sy_add_access(generator *self, bool stores, unsigned pointer, int offset);
/* Adds a statement that has no jump in it. */
void sy_add_plain_statement(generator *self);

/* ---- control.c ---- */

/* Adds statements of any kind, until they fill about that many bytes. */
void sy_add_statements(generator *self, size_t bytes);
void sy_add_function(generator *self, size_t number);
/* A loop counts its register down to 0. */
sy_label sy_begin_loop(generator *self, unsigned turns);
void sy_end_loop(generator *self, sy_label top);
