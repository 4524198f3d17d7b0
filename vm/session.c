/* Interactive sessions: one stack VM that runs a series of modules, as the REPL needs. */
#include <stdlib.h>

#include "vm/stack/engine.h"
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
    *result = (sy_result){0};
    if (module->engine != &sy_stack_engine) {
        sy_module_free(module);
        result->status = SY_INVALID_BYTECODE;
        result->exit_code = sy_status_exit_code(result->status);
        sy_errors_add(&result->errors, 0, 0, "A session runs only Lox, assembly and bytecode.");
        return;
    }
    if (!SY_ARRAY_RESERVE(session->modules, session->module_capacity, session->module_count + 1)) {
        sy_module_free(module);
        sy_result_set_out_of_memory(result);
        return;
    }
    session->modules[session->module_count++] = module;
    sy_errors_copy(&result->warnings, &module->warnings);
    sy_stack_run_in(session->vm, module, result);
}

bool sy_session_exited(const sy_session *session) {
    return session->vm->context.execution.status == SY_EXITED;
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
