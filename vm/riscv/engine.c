#include "vm/riscv/engine.h"

#include <stdlib.h>

#include "vm/riscv/run.h"

static const sy_executable *executable_of(const sy_module *module) {
    return (const sy_executable *)module;
}

static sy_status compile(const sy_compile_options *options, sy_language language, sy_text source,
                         sy_module **module, sy_errors *errors) {
    sy_executable *executable;
    (void)options, (void)language;
    SY_TRY(sy_executable_load(source, &executable, errors));
    *module = &executable->module;
    return SY_OK;
}

static void free_module(sy_module *module) {
    sy_riscv_free_idle((sy_executable *)module);
    sy_executable_free((sy_executable *)module);
}

static char *encode(const sy_module *module, size_t *length) {
    sy_text file = executable_of(module)->file;
    char *copy = malloc(file.length);
    *length = file.length;
    return copy == NULL ? NULL : memcpy(copy, file.bytes, file.length);
}

/* The row in the table of languages shows no listing, so the listing is empty. */
static sy_status disassemble(const sy_module *module, sy_listing *listing) {
    (void)module;
    *listing = (sy_listing){.text = calloc(1, 1)};
    return listing->text == NULL ? SY_INTERNAL_ERROR : SY_OK;
}

static sy_execution *start(const sy_module *module, const sy_options *options) {
    sy_riscv_run *run = sy_riscv_run_create(executable_of(module), NULL, options);
    return run == NULL ? NULL : &run->execution;
}

static sy_status resume(sy_execution *execution) {
    return sy_riscv_run_advance(sy_riscv_run_of(execution), UINT64_MAX);
}

static void finish(sy_execution *execution, sy_result *result) {
    sy_riscv_run *run = sy_riscv_run_of(execution);
    sy_riscv_run_stop(run);
    result->stats.instructions = sy_meter_count(&run->machine.meter);
    result->stats.peak_heap_bytes = run->machine.memory.peak;
    if (sy_execution_conclude(execution, execution->status, result)) {
        if (result->status == SY_RUNTIME_ERROR) {
            sy_errors_add(&result->errors, 0, 0, "%s", sy_machine_error_message(&run->machine));
        } else {
            sy_execution_add_error(execution, result->status, &result->errors);
        }
    }
    sy_riscv_run_free(run);
}

const sy_engine sy_riscv_engine = {
    .compile = compile,
    .free_module = free_module,
    .encode = encode,
    .disassemble = disassemble,
    .start = start,
    .resume = resume,
    .finish = finish,
};
