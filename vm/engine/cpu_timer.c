#include "vm/engine/cpu_timer.h"

#include "vm/support/clock.h"

void sy_cpu_timer_start(sy_cpu_timer *timer) {
    *timer = (sy_cpu_timer){.wall_start = sy_wall_nanoseconds()};
}

uint64_t sy_cpu_timer_read(sy_cpu_timer *timer) {
    uint64_t now = sy_cpu_nanoseconds();
    timer->used +=
        timer->follows_cpu ? now - timer->last_cpu : sy_wall_nanoseconds() - timer->wall_start;
    timer->follows_cpu = true;
    timer->last_cpu = now;
    return timer->used;
}

void sy_cpu_timer_skip(sy_cpu_timer *timer) {
    timer->last_cpu = sy_cpu_nanoseconds();
}
