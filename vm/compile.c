/* The way in to the three front ends. */
#include <string.h>

#include "vm/stack/asm/assembler.h"
#include "vm/stack/bytecode/format.h"
#include "vm/stack/lox/compiler.h"
#include "vm/support/errors.h"
#include "vm/support/slices.h"

/* Drops a byte-order mark, and refuses what would only give a page of baffling errors. */
static sy_status prepare_source(sy_text *source, sy_errors *errors) {
    if (source->length > SY_MAXIMUM_SOURCE_BYTES) {
        sy_errors_add(errors, 1, 1, "The source is %zu bytes long, and the limit is %zu (4 MiB).",
                      source->length, SY_MAXIMUM_SOURCE_BYTES);
        return SY_COMPILE_ERROR;
    }
    if (sy_text_starts_with(*source, SY_TEXT("\xFF\xFE")) ||
        sy_text_starts_with(*source, SY_TEXT("\xFE\xFF"))) {
        sy_errors_add(errors, 1, 1, "The source is saved as UTF-16. Save it as UTF-8.");
        return SY_COMPILE_ERROR;
    }
    if (sy_has_module_magic(*source)) {
        sy_errors_add(errors, 1, 1, "This is a compiled module, not source. Run it as bytecode.");
        return SY_COMPILE_ERROR;
    }
    if (sy_text_starts_with(*source, SY_BYTE_ORDER_MARK)) {
        *source = sy_text_after(*source, SY_BYTE_ORDER_MARK.length);
    }
    return SY_OK;
}

static sy_text text_of(const char *source, size_t length) {
    return (sy_text){length == 0 ? "" : source, length};
}

sy_status sy_compile(sy_language language, const char *source, size_t length, sy_module **module,
                     sy_errors *errors) {
    sy_text text = text_of(source, length);
    if (language != SY_LANGUAGE_BYTECODE) {
        SY_TRY(prepare_source(&text, errors));
        return language == SY_LANGUAGE_LOX ? sy_lox_compile(text, module, errors, NULL)
                                           : sy_assemble(text, module, errors);
    }
    if (length > SY_MAXIMUM_MODULE_BYTES) {
        sy_errors_add(errors, 0, 0, "The module is %zu bytes long, and the limit is %zu.", length,
                      SY_MAXIMUM_MODULE_BYTES);
        return SY_INVALID_BYTECODE;
    }
    return sy_load(text, module, errors);
}

sy_status sy_compile_entry(const char *source, size_t length, sy_module **module, sy_errors *errors,
                           bool *incomplete) {
    sy_text text = text_of(source, length);
    *incomplete = false;
    SY_TRY(prepare_source(&text, errors));
    return sy_lox_compile(text, module, errors, incomplete);
}
