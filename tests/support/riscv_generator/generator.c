/* A whole program: phases that each loop over random statements and record the registers, then the
 * printing of memory, then an ending. */
#include "tests/support/riscv_generator/generator.h"

#include <elf.h>
#include <signal.h>

#include "tests/support/riscv_generator/internal.h"
#include "vm/native/state.h"

enum { SYSTEM_WRITE = 64, SYSTEM_EXIT = 94, PAGE_BYTES = 4096, A1 = 11, A2 = 12 };

#define POWER(bits) ((uint64_t)1 << (bits))

static unsigned reserve_register(generator *self) {
    const uint32_t needed = 1U << SY_RISCV_RA | 7U << SY_RISCV_A0 | 1U << SY_RISCV_A7;
    unsigned chosen;
    do {
        chosen = 1 + (unsigned)BELOW(31);
    } while ((self->reserved | needed) >> chosen & 1);
    self->reserved |= 1U << chosen;
    return chosen;
}

static void add_start(generator *self) {
    self->reserved = 1U << SY_RISCV_SP;
    self->base = reserve_register(self);
    self->sum = reserve_register(self);
    self->calls_left = reserve_register(self);
    for (size_t depth = 0; depth < LOOP_DEPTH; depth++) {
        self->counters[depth] = reserve_register(self);
    }
    for (unsigned number = 1; number < 32; number++) {
        LOAD_CONSTANT(number, sy_awkward_value(self, POOL_OF_INTS));
    }
    LOAD_CONSTANT(self->base, self->data + SCRATCH);
    LOAD_CONSTANT(SY_RISCV_SP, self->data + STACK_TOP);
}

static void add_record(generator *self, size_t phase) {
    int offset = -SCRATCH_BYTES + (int)phase * RECORD_BYTES;
    for (unsigned number = 0; number < 32; number++) {
        ADD(SD, 0, self->base, number, offset + 8 * (int)number);
        ADD(FSD, 0, self->base, SY_RISCV_F0 + number, offset + 8 * (int)(32 + number));
    }
    ADD(CSRRS, SY_RISCV_A0, 0, 0, SY_RISCV_CSR_FLOAT);
    ADD(SD, 0, self->base, SY_RISCV_A0, offset + 8 * 64);
}

static void add_phase(generator *self, size_t phase) {
    sy_choose_palette(self);
    ADD(CSRRWI, 0, 0, 0, SY_RISCV_CSR_ROUNDING);
    sy_label top = sy_begin_loop(self, 10 + (unsigned)BELOW(50));
    LOAD_CONSTANT(self->calls_left, BELOW(5));
    sy_add_observation(self, self->counters[0]);
    sy_add_statements(self, 200 + BELOW(2000));
    sy_end_loop(self, top);
    add_record(self, phase);
}

static void add_system_call(generator *self, unsigned number, uint64_t first, uint64_t second,
                            uint64_t third) {
    LOAD_CONSTANT(SY_RISCV_A0, first);
    LOAD_CONSTANT(A1, second);
    LOAD_CONSTANT(A2, third);
    LOAD_CONSTANT(SY_RISCV_A7, number);
    ADD(ECALL, 0, 0, 0, 0);
}

/* ---- Endings. Each is in a loop, so that it fails in code that has become hot. ---- */

/* Adds `distance` to A0 on the loop's last turn, without a branch. */
static void go_astray(generator *self, uint64_t distance) {
    LOAD_CONSTANT(A1, distance);
    ADD(SLTIU, A2, self->counters[0], 0, 2);
    ADD(MUL, A1, A1, A2, 0);
    ADD(ADD, SY_RISCV_A0, SY_RISCV_A0, A1, 0);
}

/* A distance from a valid address to one that is not, though it would be if bits were dropped. */
static uint64_t wild_distance(generator *self, uint64_t from) {
    const uint64_t distances[] = {POWER(32) + POWER(33),
                                  POWER(35),
                                  -POWER(35),
                                  POWER(63),
                                  POWER(48),
                                  -from,
                                  -from - 8,
                                  POWER(35) - from + BELOW(16) - 8};
    return AMONG(distances);
}

static void add_wild_access(generator *self) {
    sy_label top = sy_begin_loop(self, 60);
    ADD(ADDI, SY_RISCV_A0, self->base, 0, 0);
    sy_add_access(self, false, SY_RISCV_A0, 0);
    go_astray(self, wild_distance(self, self->data + SCRATCH));
    sy_add_access(self, ONE_IN(2), SY_RISCV_A0, ONE_IN(2) ? 0 : (int)BELOW(4096) - 2048);
    sy_end_loop(self, top);
}

static void add_wild_jump(generator *self) {
    sy_label target = sy_code_new_label(&self->code);
    sy_label top = sy_begin_loop(self, 60);
    sy_add_address_of(self, SY_RISCV_A0, target, 0);
    go_astray(self, ONE_IN(3) ? self->data - self->code.origin
                              : wild_distance(self, self->code.origin + self->code.length));
    unsigned pointer = ONE_IN(2) ? SY_RISCV_RA : SY_RISCV_A0;
    ADD(ADDI, pointer, SY_RISCV_A0, 0, 0);
    ADD(JALR, BELOW(2), pointer, 0, 0);
    sy_code_place(&self->code, target);
    sy_end_loop(self, top);
}

/* Walks off an end of the writable segment or the stack, in steps too small to need a check. */
static void add_runaway(generator *self, uint64_t start) {
    int stride = (int)(16 + BELOW(2032)) * (start > POWER(34) || ONE_IN(2) ? 1 : -1);
    bool stores = ONE_IN(2);
    LOAD_CONSTANT(SY_RISCV_A0, start);
    sy_label top = sy_begin_loop(self, 100000);
    sy_add_access(self, stores, SY_RISCV_A0, (int)BELOW(4096) - 2048);
    for (size_t count = 1 + BELOW(ONE_IN(2) ? 2 : 100); count > 0; count--) {
        ADD(ADDI, SY_RISCV_A0, SY_RISCV_A0, 0, stride);
    }
    sy_end_loop(self, top);
}

/* Goes from a valid address to where native code keeps its own state, which the host may read. Many
 * small steps take it there if they can, and otherwise one large one. */
static void add_trespass(generator *self) {
    uint64_t distance = self->code.origin + SY_NATIVE_MEMORY_OFFSET;
    sy_label access = sy_code_new_label(&self->code);
    sy_label top = sy_begin_loop(self, 60);
    LOAD_CONSTANT(SY_RISCV_A0, self->code.origin);
    ADD(LD, A1, SY_RISCV_A0, 0, 0);
    if (distance > POWER(20)) {
        go_astray(self, -distance);
    } else {
        ADD(SLTIU, A2, self->counters[0], 0, 2);
        ADD_TOWARDS(access, BEQ, 0, A2, 0, 0);
        for (; distance > 0; distance -= 2048) {
            ADD(ADDI, SY_RISCV_A0, SY_RISCV_A0, 0, -2048);
        }
    }
    sy_code_place(&self->code, access);
    sy_add_access(self, false, SY_RISCV_A0, 0);
    sy_end_loop(self, top);
}

/* Takes turns with each instruction that traps, so that a short series of seeds has them all. */
static int add_trap(generator *self, uint64_t turn) {
    size_t rows[16];
    size_t count = 0;
    for (size_t row = 0; row < sy_compressed_form_count; row++) {
        if (sy_riscv_definitions[sy_compressed_forms[row].opcode].action >=
            SY_RISCV_DO_BREAKPOINT) {
            rows[count++] = row;
        }
    }
    sy_end_loop(self, sy_begin_loop(self, 60));
    turn %= count + 2;
    if (turn == count) {
        ADD(EBREAK, 0, 0, 0, 0);
        return SIGTRAP;
    }
    if (turn > count) {
        sy_riscv_instruction no_mode = SY_INSTRUCTION(CSRRWI, 0, 0, 0, SY_RISCV_CSR_ROUNDING);
        sy_riscv_instruction rounded = sy_random_instruction(self, SY_RISCV_FADD_D);
        no_mode.small = (uint8_t)(5 + BELOW(3));
        rounded.rounding = SY_RISCV_ROUND_DYNAMIC;
        sy_code_add(&self->code, no_mode);
        sy_code_add(&self->code, rounded);
        return SIGILL;
    }
    sy_code_add_half(&self->code, sy_random_half(self, rows[turn]));
    return sy_compressed_forms[rows[turn]].opcode == SY_RISCV_EBREAK ? SIGTRAP : SIGILL;
}

static sy_generated_executable add_ending(generator *self, uint64_t seed) {
    sy_generated_executable ending = {.signal = SIGSEGV};
    switch (seed % 8) {
    case 0:
        add_wild_access(self);
        break;
    case 1:
        add_wild_jump(self);
        break;
    case 2:
        ending.ends_by_layout = true;
        add_runaway(self, ONE_IN(2) ? POWER(35) - POWER(18) : self->data + WRITABLE_BYTES / 2);
        break;
    case 3:
        ending.signal = add_trap(self, seed / 8);
        break;
    case 4:
        add_trespass(self);
        break;
    default:
        ending.signal = 0;
    }
    add_system_call(self, SYSTEM_EXIT, 0, 0, 0);
    return ending;
}

/* ---- The file ---- */

static void add_pools(generator *self) {
    for (unsigned pool = 0; pool < POOL_COUNT; pool++) {
        sy_code_place(&self->code, self->pools[pool]);
        for (size_t index = 0; index < POOL_WORDS; index++) {
            uint64_t value = sy_awkward_value(self, pool);
            for (unsigned shift = 0; shift < 64; shift += 16) {
                sy_code_add_half(&self->code, (uint16_t)(value >> shift));
            }
        }
    }
}

static sy_text link_segments(generator *self) {
    uint64_t words[(SCRATCH + SCRATCH_BYTES) / 8];
    for (size_t index = 0; index < SY_COUNT_OF(words); index++) {
        words[index] = sy_awkward_value(self, (unsigned)BELOW(POOL_COUNT));
    }
    const sy_test_segment segments[] = {
        {self->code.origin, 0, sy_code_finish(&self->code), PF_R | PF_X},
        {self->data, WRITABLE_BYTES, {(char *)words, sizeof words}, PF_R | PF_W},
        {self->data + WRITABLE_BYTES, 0, {(char *)words, PAGE_BYTES}, PF_R},
    };
    return sy_test_link(segments, SY_COUNT_OF(segments));
}

sy_generated_executable sy_generate_executable(uint64_t seed) {
    /* The code or the data may lie across 2^31 or 2^32, or above them. */
    static const uint64_t origins[] = {0x10000,
                                       0x10000,
                                       POWER(31) - 0x2000,
                                       POWER(31) - 0x40000,
                                       POWER(32) - 0x2000,
                                       POWER(32) - 0x40000};
    generator *self = &(generator){.chance = seed};
    self->code.origin = AMONG(origins);
    self->data = (self->code.origin & ~(uint64_t)0xFFFF) + 0x20000 + PAGE_BYTES * BELOW(8);
    for (size_t pool = 0; pool < POOL_COUNT; pool++) {
        self->pools[pool] = sy_code_new_label(&self->code);
    }
    for (size_t function = 0; function < FUNCTION_COUNT; function++) {
        self->functions[function] = sy_code_new_label(&self->code);
    }
    add_start(self);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        add_phase(self, phase);
    }
    add_system_call(self, SYSTEM_WRITE, 1, self->data, WRITABLE_BYTES);
    sy_generated_executable generated = add_ending(self, seed);
    for (size_t function = 0; function < FUNCTION_COUNT; function++) {
        sy_add_function(self, function);
    }
    add_pools(self);
    generated.file = link_segments(self);
    sy_code_free(&self->code);
    return generated;
}
