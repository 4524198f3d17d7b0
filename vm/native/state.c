#include "vm/native/state.h"

#include <sys/mman.h>

static size_t reserved_bytes(uint64_t memory_bytes) {
    return SY_NATIVE_MEMORY_OFFSET + memory_bytes + SY_NATIVE_GUARD_BYTES;
}

sy_native_state *sy_native_state_create(uint64_t memory_bytes) {
    size_t size = reserved_bytes(memory_bytes);
    sy_native_state *state =
        mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (state == MAP_FAILED) {
        return NULL;
    }
    if (mprotect(state, sizeof *state, PROT_READ | PROT_WRITE) != 0) {
        munmap(state, size);
        return NULL;
    }
    state->memory_bytes = memory_bytes;
    return state;
}

void sy_native_state_free(sy_native_state *state) {
    if (state != NULL) {
        munmap(state, reserved_bytes(state->memory_bytes));
    }
}
