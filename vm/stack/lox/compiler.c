#include "vm/stack/lox/compiler.h"

#include "vm/stack/bytecode/verifier.h"
#include "vm/stack/lox/state.h"

sy_status sy_lox_compile(sy_text source, sy_bytecode **module, sy_errors *errors,
                         bool *incomplete) {
    sy_lox_function script = {.kind = SY_LOX_SCRIPT};
    sy_lox self = {.errors = errors, .scanner = sy_scanner_over(source), .function = &script};
    if (!sy_builder_start(&self.builder, errors)) {
        return SY_INTERNAL_ERROR;
    }
    self.builder.module->float_numbers = true;
    self.declaration_start = source.bytes;
    self.previous.text.bytes = source.bytes;
    sy_lox_advance(&self);
    self.entry_start = incomplete == NULL ? NULL : self.current.text.bytes;
    while (!sy_lox_next_is(&self, SY_TOKEN_END) && !self.builder.out_of_memory) {
        sy_lox_declaration(&self);
    }
    sy_builder_define(&self.builder, SY_MAIN_FUNCTION, 0, &script.body);
    free(self.locals);
    free(self.bindings);
    sy_names_free(&self.symbols);

    if (incomplete != NULL) {
        *incomplete = self.incomplete;
    }
    sy_status status = SY_COMPILE_ERROR;
    if (!self.failed) {
        /* The compiler should only emit valid code, so a failure here is an internal error. */
        bool valid = sy_verify(&self.builder, sy_report_fault_by_number, errors);
        status = valid ? SY_OK : SY_INTERNAL_ERROR;
        if (valid && incomplete == NULL) {
            sy_lox_check_main_is_used(&self);
        }
    }
    return sy_builder_finish(&self.builder, status, module, errors);
}
