/* The public functions that make and use modules. Each passes its work to the module's engine. */
#include <stdlib.h>

#include "vm/stack/engine.h"
#include "vm/support/errors.h"

static sy_status check_size(sy_language language, size_t length, sy_errors *errors) {
    const sy_language_info *info = sy_language_describe(language);
    size_t maximum = info->maximum_source_bytes;
    if (length <= maximum) {
        return SY_OK;
    }
    if (info->is_binary) {
        sy_errors_add(errors, 0, 0, "The module is %zu bytes long, and the limit is %zu.", length,
                      maximum);
        return SY_INVALID_BYTECODE;
    }
    sy_errors_add(errors, 1, 1, "The source is %zu bytes long, and the limit is %zu (%zu MiB).",
                  length, maximum, maximum >> 20);
    return SY_COMPILE_ERROR;
}

static sy_text text_of(const char *source, size_t length) {
    return (sy_text){length == 0 ? "" : source, length};
}

sy_status sy_compile(sy_language language, const char *source, size_t length, sy_module **module,
                     sy_errors *errors) {
    return sy_compile_with(&(sy_compile_options){0}, language, source, length, module, errors);
}

sy_status sy_compile_with(const sy_compile_options *options, sy_language language,
                          const char *source, size_t length, sy_module **module,
                          sy_errors *errors) {
    const sy_engine *engine = sy_language_describe(language)->engine;
    if (sy_language_describe(language)->needs_toolchain) {
        sy_errors_add(errors, 0, 0, "The library cannot compile %s. Load its executable instead.",
                      sy_language_name(language));
        return SY_COMPILE_ERROR;
    }
    SY_TRY(check_size(language, length, errors));
    SY_TRY(engine->compile(options, language, text_of(source, length), module, errors));
    (*module)->engine = engine;
    return SY_OK;
}

sy_status sy_compile_entry(const char *source, size_t length, sy_module **module, sy_errors *errors,
                           bool *incomplete) {
    *incomplete = false;
    SY_TRY(check_size(SY_LANGUAGE_LOX, length, errors));
    SY_TRY(sy_stack_compile_entry(text_of(source, length), module, errors, incomplete));
    (*module)->engine = &sy_stack_engine;
    return SY_OK;
}

void sy_module_free(sy_module *module) {
    if (module != NULL) {
        module->engine->free_module(module);
    }
}

const sy_errors *sy_module_warnings(const sy_module *module) {
    return &module->warnings;
}

char *sy_module_encode(const sy_module *module, size_t *length) {
    return module->engine->encode(module, length);
}

bool sy_module_encodes_whole(const sy_module *module) {
    return !module->loses_detail_in_file;
}

sy_status sy_module_disassemble(const sy_module *module, sy_listing *listing) {
    return module->engine->disassemble(module, listing);
}

void sy_listing_free(sy_listing *listing) {
    free(listing->text);
    free(listing->source_lines);
    free(listing->instructions);
    *listing = (sy_listing){0};
}
