/* Marks by cost: a problem's tiers say what share of the points a run of a given cost earns. */
#pragma once

#include "protocol/judge/problem.h"

#include <math.h>

/* For a run that was accepted. */
static inline double sy_cost_share(const sy_judge_settings *settings, const sy_stats *stats) {
    double share = settings->cost_count == 0 ? 1 : 0;
    for (size_t index = 0; index < settings->cost_count; index++) {
        const sy_cost_tier *tier = &settings->cost[index];
        if (stats->instructions <= tier->instructions &&
            stats->peak_heap_bytes <= tier->heap_bytes) {
            share = fmax(share, tier->share);
        }
    }
    return share;
}
