/* Makes a RISC-V executable of random instructions from a seed. The program always ends. It prints
 * its registers and memory, and some seeds then make it fail on purpose. */
#pragma once

#include "vm/support/base.h"

typedef struct {
    sy_text file; /* the caller frees its bytes */
    /* The signal with which Linux would end it, or 0 if it exits. */
    int signal;
    /* How it ends depends on where the stack lies, so no other emulator can be asked. */
    bool ends_by_layout;
} sy_generated_executable;

sy_generated_executable sy_generate_executable(uint64_t seed);
