/* The public functions that run a module. Each passes its work to the module's engine. */
#include <stdlib.h>

#include "vm/engine/execution.h"
#include "vm/support/arena.h"

sy_options sy_default_options(void) {
    return (sy_options){
        .limits = sy_language_describe(SY_LANGUAGE_LOX)->default_limits,
        .gc = {.young_bytes = (uint64_t)512 << 10, .promote_age = 2},
        .optimize = true,
    };
}

sy_execution *sy_execution_start(const sy_module *module, const sy_options *options) {
    sy_execution *execution = module->engine->start(module, options);
    if (execution != NULL) {
        execution->engine = module->engine;
        execution->warnings = &module->warnings;
    }
    return execution;
}

void sy_execution_finish(sy_execution *execution, sy_result *result) {
    *result = (sy_result){0};
    if (execution == NULL) {
        sy_result_set_out_of_memory(result);
    } else {
        sy_errors_copy(&result->warnings, execution->warnings);
        execution->engine->finish(execution, result);
    }
}

void sy_run(const sy_module *module, const sy_options *options, sy_result *result) {
    sy_execution *execution = sy_execution_start(module, options);
    if (execution != NULL) {
        sy_execution_run_to_end(execution);
    }
    sy_execution_finish(execution, result);
}

void sy_result_free(sy_result *result) {
    sy_errors_free(&result->errors);
    sy_errors_free(&result->warnings);
    free(result->gc.events);
    if (result->storage != NULL) {
        sy_arena_free(result->storage);
        free(result->storage);
    }
    *result = (sy_result){0};
}
