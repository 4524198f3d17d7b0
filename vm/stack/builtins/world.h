/* Everything outside the heap that a program can touch: its streams, clock and random numbers. */
#ifndef SY_STACK_BUILTINS_WORLD_H
#define SY_STACK_BUILTINS_WORLD_H

#include "vm/engine/input.h"
#include "vm/stack/bytecode/builtin_table.h"
#include "vm/stack/values/runtime.h"

#define SY_OUTPUT_BUFFER_BYTES 16384

/* How far the current readLine, readWord or readNumber has got. */
typedef struct {
    bool is_past_space;
    size_t scanned; /* bytes charged for: of white space, and then afresh of the word or line */
} sy_read_state;

typedef struct {
    uint64_t wall_start;
    bool follows_cpu;
    uint64_t cpu_start; /* once it follows the CPU clock: what that would have read at the start */
} sy_run_clock;

typedef struct {
    sy_runtime runtime;
    sy_options options;
    bool exited; /* exit() sets this and exit_code, and returns SY_CANCELLED */
    int exit_code;

    sy_input input;
    sy_read_state read;
    bool has_read; /* so a byte-order mark can no longer start the input */
    sy_run_clock clock;
    uint64_t random_state;

    uint64_t output_left;
    uint64_t stdout_bytes;
    sy_stream output_stream; /* whose bytes are in the buffer */
    size_t output_length;

    /* Last, since it need not be cleared. */
    char output[SY_OUTPUT_BUFFER_BYTES];
} sy_world;

/* Once for each VM. All but the output buffer is zeroed, and the options are set. */
void sy_world_start(sy_world *world);
/* Before each run: restarts the clock and the output limit. */
void sy_world_begin_run(sy_world *world);
void sy_world_free(sy_world *world);

/* Hands buffered output to the host; SY_CANCELLED if it refuses. */
sy_status sy_world_flush(sy_world *world);

/* The CPU time of this run, with options.spent_us. Reading that clock is a system call, so the
 * time until this is first called is taken from the wall clock, and short runs never call it. */
uint64_t sy_world_cpu_microseconds(sy_world *world);
/* Before anything that may block, so that waiting is not taken for CPU time. */
SY_INLINE void sy_world_expect_wait(sy_world *world) {
    if (!world->clock.follows_cpu) {
        sy_world_cpu_microseconds(world);
    }
}

/* The wall time since sy_world_begin_run. */
uint64_t sy_world_elapsed_microseconds(const sy_world *world);

/* The PRINT instruction. */
sy_status sy_print_line(sy_world *world, sy_value value);

/* The arguments are rooted, and their count is within the builtin's row. Those left out are
 * SY_UNDEFINED. `result` is not a root. */
typedef sy_status sy_builtin_function(sy_world *world, const sy_value *arguments, sy_value *result);

extern sy_builtin_function *const sy_builtin_functions[SY_BUILTIN_COUNT];

#endif
