/* How a worker sets up the C library's allocator. */
#pragma once

#include <malloc.h>

/* Keeps freed memory from going back to the kernel before malloc_trim. Otherwise a job that makes
 * large values over and over would take a page fault for every 4 KiB of them, which it is not
 * charged for. */
static inline void sy_keep_freed_memory(void) {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    mallopt(M_TOP_PAD, 1 << 20);
}
