/* Translates hot RISC-V code into the back end's IR, one region at a time. These are the parts that
 * the translator's own files share; tier.h is what the rest of the engine sees. */
#pragma once

#include "vm/native/code_cache.h"
#include "vm/riscv/machine/machine.h"

/* ---- Heat ---- */

/* There is one byte of heat for each two bytes of code. Its low bits count how often the
 * interpreter has started a block there, and its high bit says that a call has gone there. */
enum { SY_HEAT_RUNS = 127, SY_HEAT_CALLED = 128 };

SY_INLINE uint8_t *sy_heat_at(uint8_t *heat, const sy_executable *executable, uint64_t address) {
    return &heat[(address - executable->code_start) / 2];
}

/* ---- Finding a region's code (region.c) ---- */

enum {
    SY_WINDOW_BYTES = 64 << 10, /* a region's code lies within this, around its hot address */
    SY_MAXIMUM_REGION_INSTRUCTIONS = 3000,
    SY_MAXIMUM_LEADERS = 2 * SY_MAXIMUM_REGION_INSTRUCTIONS + 2,
};

/* What is known of an address in the window. */
enum {
    SY_MARK_INSIDE = 1,     /* the instruction there is part of the region */
    SY_MARK_LEADER = 2,     /* a block starts there */
    SY_MARK_ENTRY = 4,      /* it is come to from outside, and never by falling into it */
    SY_MARK_LOOP_ENTRY = 8, /* the interpreter may come in there, in the middle of a loop */

};

/* What a profile's counter stands for: a run of instructions, or one branch not being taken. */
typedef struct {
    uint64_t address;
    uint32_t instruction_count;
    bool is_for_not_taken;
} sy_counter;

/* A block's successor, before the blocks have numbers. */
typedef struct {
    uint64_t address;
    uint32_t block;
    enum { SY_EDGE_NEXT, SY_EDGE_TAKEN, SY_EDGE_RETURN } kind;
} sy_pending_edge;

typedef struct {
    const sy_riscv_machine *machine;
    const sy_code_cache *cache;
    uint8_t *heat;
    sy_counter *counters; /* of all regions so far */
    size_t counter_count;
    size_t counter_capacity;

    /* The region. */
    sy_ir_region region;
    uint64_t window;
    uint64_t start; /* of its function, if that is inside it, and otherwise its hot address */
    size_t instruction_count;
    size_t leader_count;
    size_t edge_count;

    /* The block. */
    uint64_t pc;
    uint16_t position;
    sy_variable_set known_singles;
    int64_t likely_values[SY_RISCV_VARIABLE_COUNT]; /* a guess at each constant, or 0 */

    uint8_t marks[SY_WINDOW_BYTES / 2];
    uint16_t blocks[SY_WINDOW_BYTES / 2]; /* the block at each leader */
    uint64_t leaders[SY_MAXIMUM_LEADERS];
    sy_pending_edge edges[3 * SY_MAXIMUM_LEADERS];
} sy_translator;

/* Marks the code of the region around a hot address, and lists its leaders in order. */
void sy_find_region(sy_translator *translator, uint64_t hot_address);

SY_INLINE unsigned sy_marks_at(const sy_translator *translator, uint64_t address) {
    uint64_t offset = address - translator->window;
    return offset < SY_WINDOW_BYTES ? translator->marks[offset / 2] : 0;
}

SY_INLINE sy_riscv_instruction sy_instruction_at(const sy_translator *translator,
                                                 uint64_t address) {
    return sy_riscv_decode(sy_executable_code_at(translator->machine->executable, address));
}

/* ---- Sequences that are translated as one (idioms.c) ---- */

typedef struct {
    sy_riscv_instruction sequence[3];
    unsigned length; /* in bytes, or 0 if no idiom starts here */
    unsigned cost;   /* that is certain; the translation charges any more itself */
} sy_idiom;

sy_idiom sy_idiom_at(const sy_translator *translator, uint64_t address,
                     const sy_riscv_instruction *first);
void sy_translate_idiom(sy_translator *translator, const sy_idiom *idiom);

/* ---- Building its IR (blocks.c, integers.c, floats.c) ---- */

/* Fills translator->region from the marks. */
void sy_build_region(sy_translator *translator);

/* Whether native code can do the instruction, at least in the common case. */
bool sy_is_translatable(const sy_riscv_instruction *instruction);
/* These take any translatable instruction that does not end a block. */
void sy_translate_integer(sy_translator *translator, const sy_riscv_instruction *instruction);
void sy_translate_float(sy_translator *translator, const sy_riscv_instruction *instruction);
void sy_translate_csr(sy_translator *translator, const sy_riscv_instruction *instruction);

/* An IR instruction's right operand. */
typedef struct {
    sy_ir_variable variable;
    int64_t constant;
} sy_ir_operand;

SY_INLINE sy_ir_operand sy_constant(int64_t constant) {
    return (sy_ir_operand){SY_CONSTANT_OPERAND, constant};
}

SY_INLINE sy_ir_operand sy_operand_of(sy_ir_variable variable) {
    return variable == SY_RISCV_ZERO ? sy_constant(0) : (sy_ir_operand){variable, 0};
}

#define SY_NO_OPERAND ((sy_ir_operand){SY_NO_VARIABLE, 0})

/* Adds an IR instruction for the guest instruction at translator->pc. The caller may set its other
 * fields through the pointer, until the next one is added. */
sy_ir_instruction *sy_add_ir(sy_translator *translator, sy_ir_operation operation, sy_ir_type type,
                             sy_ir_variable result, sy_ir_variable left, sy_ir_operand right);

SY_INLINE void sy_add_move(sy_translator *translator, sy_ir_variable result, sy_ir_operand source) {
    sy_add_ir(translator, SY_IR_MOVE, SY_IR_I64, result, SY_NO_VARIABLE, source);
}

SY_INLINE void sy_add_exit_if(sy_translator *translator, sy_ir_type type, sy_ir_variable left,
                              sy_ir_condition condition, sy_ir_operand right) {
    sy_add_ir(translator, SY_IR_EXIT_IF, type, SY_NO_VARIABLE, left, right)->condition = condition;
}

/* The block's last IR instruction, or NULL if it has none yet. */
sy_ir_instruction *sy_last_ir(sy_translator *translator);
