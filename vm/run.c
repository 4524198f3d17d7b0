/* The public ways to run a module: once, or as one entry of a session. */
#include <stdlib.h>

#include "vm/stack/exec/vm.h"
#include "vm/support/array.h"

/* Pages of this that a session never fills are never touched. */
enum { SESSION_STATICS = 1 << 23 };

struct sy_session {
    sy_vm *vm;
    sy_module **modules;
    size_t module_count;
    size_t module_capacity;
};

sy_options sy_default_options(void) {
    return (sy_options){
        .limits = {.instructions = 1000000000,
                   .heap_bytes = (uint64_t)64 << 20,
                   .call_depth = 100000,
                   .output_bytes = (uint64_t)1 << 20,
                   .time_ms = 30000},
        .gc = {.young_bytes = (uint64_t)512 << 10, .promote_age = 2},
        .optimize = true,
    };
}

static void report_no_memory(sy_result *result) {
    *result = (sy_result){.status = SY_INTERNAL_ERROR,
                          .exit_code = sy_status_exit_code(SY_INTERNAL_ERROR)};
    sy_errors_add(&result->errors, 0, 0, SY_NO_MEMORY_MESSAGE);
}

void sy_run(const sy_module *module, const sy_options *options, sy_result *result) {
    sy_vm *vm = sy_vm_create(options, sy_statics_needed(sy_bytecode_of(module)), false);
    if (vm == NULL) {
        report_no_memory(result);
        return;
    }
    sy_vm_run(vm, sy_bytecode_of(module), result);
    sy_vm_free(vm);
}

void sy_result_free(sy_result *result) {
    sy_errors_free(&result->errors);
    free(result->gc.events);
    if (result->storage != NULL) {
        sy_arena_free(result->storage);
        free(result->storage);
    }
    *result = (sy_result){0};
}

sy_session *sy_session_create(const sy_options *options) {
    sy_session *session = calloc(1, sizeof *session);
    if (session == NULL) {
        return NULL;
    }
    session->vm = sy_vm_create(options, SESSION_STATICS, true);
    if (session->vm == NULL) {
        free(session);
        return NULL;
    }
    return session;
}

void sy_session_run(sy_session *session, sy_module *module, sy_result *result) {
    if (!SY_ARRAY_RESERVE(session->modules, session->module_capacity, session->module_count + 1)) {
        sy_module_free(module);
        report_no_memory(result);
        return;
    }
    session->modules[session->module_count++] = module;
    sy_vm_run(session->vm, sy_bytecode_of(module), result);
}

bool sy_session_exited(const sy_session *session) {
    return session->vm->world.exited;
}

void sy_session_free(sy_session *session) {
    if (session == NULL) {
        return;
    }
    sy_vm_free(session->vm);
    for (size_t index = 0; index < session->module_count; index++) {
        sy_module_free(session->modules[index]);
    }
    free(session->modules);
    free(session);
}
