/* The examples in the manual's pages. */
#ifndef SY_TESTS_MANUAL_H
#define SY_TESTS_MANUAL_H

#include "protocol/base/buffer.h"

/* The contents of each block of that kind, one after another. For a test in a scratch folder. */
sy_bytes sy_manual_blocks(const char *page, const char *fence);

#endif
