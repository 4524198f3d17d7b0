/* A world's life, and the builtins for its clock, its random numbers and its end. */
#include "vm/stack/builtins/world.h"

#include "vm/stack/builtins/call.h"
#include "vm/support/clock.h"

#define COUNTED_INSTRUCTIONS_PER_SECOND 1e9

void sy_world_start(sy_world *world) {
    size_t length = world->options.input_length;
    world->input.unread = (sy_text){length == 0 ? "" : world->options.input, length};
    world->random_state = world->options.seed;
}

void sy_world_begin_run(sy_world *world) {
    world->exited = false;
    world->exit_code = 0;
    /* A terminal can give more after an end of file. */
    world->input.ended = world->options.host.read == NULL;
    world->output_left = world->options.limits.output_bytes;
    world->clock = (sy_run_clock){.wall_start = sy_wall_nanoseconds()};
}

void sy_world_free(sy_world *world) {
    sy_input_free(&world->input);
}

uint64_t sy_world_cpu_microseconds(sy_world *world) {
    sy_run_clock *clock = &world->clock;
    uint64_t now = sy_cpu_nanoseconds();
    if (!clock->follows_cpu) {
        clock->follows_cpu = true;
        clock->cpu_start = now - (sy_wall_nanoseconds() - clock->wall_start);
    }
    return world->options.spent_us + (now - clock->cpu_start) / 1000;
}

uint64_t sy_world_elapsed_microseconds(const sy_world *world) {
    return (sy_wall_nanoseconds() - world->clock.wall_start) / 1000;
}

SY_DEFINE_BUILTIN(clock) {
    SY_TRY(sy_charge(call->runtime, SY_COST_CLOCK));
    double seconds =
        call->world->options.counted_clock
            ? (double)sy_meter_count(&call->runtime->meter) / COUNTED_INSTRUCTIONS_PER_SECOND
            : (double)sy_world_cpu_microseconds(call->world) / 1e6;
    return sy_return(call, sy_ordered_float(seconds));
}

/* SplitMix64, whose top 53 bits make a float from 0 up to 1. */
SY_DEFINE_BUILTIN(random) {
    uint64_t bits = call->world->random_state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    bits ^= bits >> 31;
    return sy_return(call, sy_ordered_float((double)(int64_t)(bits >> 11) * 0x1p-53));
}

SY_DEFINE_BUILTIN(exit) {
    int64_t code = 0;
    if (sy_is_given(call, 0)) {
        SY_TRY(sy_ranged_argument(call, 0, 0, UINT8_MAX, &code));
    }
    call->world->exited = true;
    call->world->exit_code = (int)code;
    return SY_CANCELLED;
}
