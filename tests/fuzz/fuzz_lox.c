#include "tests/fuzz/fuzz.h"
#include "tests/support/difference.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    sy_test_any_program(SY_LANGUAGE_LOX, (const char *)bytes, length);
    return 0;
}
