/* Each fuzz_NAME.c here defines libFuzzer's entry point, and is linked as a test program is. A
 * failed cmocka assertion is a finding. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "tests/support/expect.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* For a target that makes its own seeds: saves one in the folder that SEED_FOLDER names. */
static inline void sy_fuzz_save_seed(size_t number, const void *bytes, size_t length) {
    FILE *file = fopen(sy_test_format("%s/%zu", getenv("SEED_FOLDER"), number), "we");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    fclose(file);
}
