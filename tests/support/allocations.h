/* Making the C library's allocations fail. The linker sends them through here in any test program
 * that is called test_out_of_memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Lets `spared` allocations through, and fails the next `count`. */
void sy_test_fail_allocations(size_t spared, size_t count);
/* Returns whether any did fail. */
bool sy_test_restore_allocations(void);
