/* The examples in the manual's pages. */
#pragma once

#include "protocol/base/buffer.h"

/* The contents of each block of that kind, one after another. For a test in a scratch folder. */
sy_bytes sy_manual_blocks(const char *page, const char *fence);
