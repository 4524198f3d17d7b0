/* Counts a run's instructions against its limit. Each VM owns one meter. The interpreter keeps part
 * of the count in a register, and adds that here before it calls any other code. */
#pragma once

#include "vm/support/base.h"

typedef struct {
    int64_t limit;
    int64_t left; /* negative once the limit is passed */
} sy_meter;

SY_INLINE uint64_t sy_meter_count(const sy_meter *meter) {
    return (uint64_t)(meter->limit - SY_MAX(meter->left, 0));
}

SY_INLINE sy_status sy_meter_charge(sy_meter *meter, uint64_t cost) {
    if (SY_UNLIKELY(cost > (uint64_t)SY_MAX(meter->left, 0))) {
        meter->left = -1;
        return SY_INSTRUCTION_LIMIT;
    }
    meter->left -= (int64_t)cost;
    return SY_OK;
}
