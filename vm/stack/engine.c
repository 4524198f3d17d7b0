#include "vm/stack/engine.h"

#include "vm/stack/asm/assembler.h"
#include "vm/stack/bytecode/format.h"
#include "vm/stack/exec/vm.h"
#include "vm/stack/lox/compiler.h"

/* Drops a byte-order mark, and refuses what would only give a page of baffling errors. */
static sy_status prepare_source(sy_text *source, sy_errors *errors) {
    if (sy_text_starts_with(*source, SY_TEXT("\xFF\xFE")) ||
        sy_text_starts_with(*source, SY_TEXT("\xFE\xFF"))) {
        sy_errors_add(errors, 1, 1, "The source is saved as UTF-16. Save it as UTF-8.");
        return SY_COMPILE_ERROR;
    }
    if (sy_has_module_magic(*source)) {
        sy_errors_add(errors, 1, 1, "This is a compiled module, not source. Run it as bytecode.");
        return SY_COMPILE_ERROR;
    }
    if (sy_text_starts_with(*source, SY_UTF8_MARK)) {
        *source = sy_text_after(*source, SY_UTF8_MARK.length);
    }
    return SY_OK;
}

static sy_status compile(const sy_compile_options *options, sy_language language, sy_text source,
                         sy_module **module, sy_errors *errors) {
    (void)options;
    sy_bytecode *bytecode;
    if (language == SY_LANGUAGE_BYTECODE) {
        SY_TRY(sy_load(source, &bytecode, errors));
    } else {
        SY_TRY(prepare_source(&source, errors));
        SY_TRY(language == SY_LANGUAGE_LOX ? sy_lox_compile(source, &bytecode, errors, NULL)
                                           : sy_assemble(source, &bytecode, errors));
    }
    for (uint32_t index = 0; index < bytecode->function_count; index++) {
        bytecode->base.loses_detail_in_file |= bytecode->functions[index].assembly_lines != NULL;
    }
    *module = &bytecode->base;
    return SY_OK;
}

sy_status sy_stack_compile_entry(sy_text source, sy_module **module, sy_errors *errors,
                                 bool *incomplete) {
    sy_bytecode *bytecode;
    SY_TRY(prepare_source(&source, errors));
    SY_TRY(sy_lox_compile(source, &bytecode, errors, incomplete));
    *module = &bytecode->base;
    return SY_OK;
}

static void free_module(sy_module *module) {
    sy_bytecode_free(sy_bytecode_of(module));
}

static char *encode(const sy_module *module, size_t *length) {
    return sy_bytecode_encode(sy_bytecode_of(module), length);
}

static sy_status disassemble(const sy_module *module, sy_listing *listing) {
    return sy_bytecode_disassemble(sy_bytecode_of(module), listing);
}

static sy_vm *vm_of(sy_execution *execution) {
    return (sy_vm *)((char *)execution - offsetof(sy_vm, context.execution));
}

static sy_execution *start(const sy_module *module, const sy_options *options) {
    sy_vm *vm = sy_vm_create(options, sy_statics_needed(sy_bytecode_of(module)), false);
    if (vm == NULL) {
        return NULL;
    }
    sy_vm_begin(vm, sy_bytecode_of(module));
    return &vm->context.execution;
}

static sy_status resume(sy_execution *execution) {
    return sy_vm_resume(vm_of(execution));
}

static void finish(sy_execution *execution, sy_result *result) {
    sy_vm_finish(vm_of(execution), execution->status, result);
    sy_vm_free(vm_of(execution));
}

void sy_stack_run_in(sy_vm *vm, const sy_module *module, sy_result *result) {
    sy_execution *execution = &vm->context.execution;
    execution->engine = &sy_stack_engine;
    sy_execution_restart(execution);
    sy_vm_begin(vm, sy_bytecode_of(module));
    sy_execution_run_to_end(execution);
    *result = (sy_result){0};
    sy_vm_finish(vm, execution->status, result);
}

const sy_engine sy_stack_engine = {
    .compile = compile,
    .free_module = free_module,
    .encode = encode,
    .disassemble = disassemble,
    .start = start,
    .resume = resume,
    .finish = finish,
};
