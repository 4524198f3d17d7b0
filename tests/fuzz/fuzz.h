/* Each fuzz_NAME.c here defines libFuzzer's entry point, and is linked as a test program is. A
 * failed cmocka assertion is a finding. */
#ifndef SY_TESTS_FUZZ_FUZZ_H
#define SY_TESTS_FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

#endif
