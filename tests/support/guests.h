/* The RISC-V executables that tests/rules.mk builds from tests/riscv/guests. */
#pragma once

#include "protocol/base/buffer.h"
#include "tests/support/run.h"

/* Relative to the project's root. */
#define SY_GUEST_DIRECTORY "build/guests"

/* The executable of a guest, such as "hello". The caller frees the buffer. */
sy_buffer sy_test_guest_file(const char *name);
/* Fails the test unless the guest loads. The caller frees the module. */
sy_module *sy_test_guest(const char *name);
/* A request body for the guest, with more members or "". In those, an apostrophe stands for a
 * quotation mark. Valid until the next call. */
const char *sy_test_guest_body(const char *name, const char *members);

/* The number of the one line of a guest's source, such as "hello.c", that ends with that comment.
 */
uint32_t sy_test_guest_line(const char *source_name, const char *comment);

/* The default options, with the default limits of executables. */
sy_options sy_test_guest_options(void);
/* `options` may be NULL for those. */
sy_test_run sy_test_run_guest(const char *name, const sy_options *options);
