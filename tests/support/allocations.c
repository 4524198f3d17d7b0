#include "tests/support/allocations.h"

static size_t made;
static size_t first_failure;
static size_t failure_count;

void sy_test_fail_allocations(size_t spared, size_t count) {
    made = 0;
    first_failure = spared;
    failure_count = count;
}

bool sy_test_restore_allocations(void) {
    failure_count = 0;
    return made > first_failure;
}

static bool fails(void) {
    size_t number = made++;
    return number >= first_failure && number - first_failure < failure_count;
}

#define WRAP(name, parameters, arguments)                     \
    void *real_##name parameters __asm__("__real_" #name);    \
    void *wrapped_##name parameters __asm__("__wrap_" #name); \
    void *wrapped_##name parameters {                         \
        return fails() ? NULL : real_##name arguments;        \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *memory, size_t size), (memory, size))
WRAP(reallocarray, (void *memory, size_t count, size_t size), (memory, count, size))
WRAP(strdup, (const char *text), (text))
