/* Seeded choices, for tests that generate their input. */
#pragma once

#include "vm/support/hash.h"

/* The state starts as the seed. */
static inline size_t sy_chance_below(uint64_t *state, size_t bound) {
    *state += 0x9E3779B97F4A7C15U;
    return sy_hash_words(0xD1B54A32D192ED03U, *state, 0) % bound;
}

static inline bool sy_chance_one_in(uint64_t *state, size_t odds) {
    return sy_chance_below(state, odds) == 0;
}

#define SY_CHANCE_AMONG(state, array) ((array)[sy_chance_below(state, SY_COUNT_OF(array))])
