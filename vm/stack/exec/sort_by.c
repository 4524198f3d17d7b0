/* sortBy, the one builtin that calls back into the program.
 *
 * It is written in bytecode, and runs as a call like any other. So the interpreter never recurses,
 * and the count, the collector, the limits and waiting for input need nothing special. Only its
 * last instruction, the sort itself, is in C. A VM assembles and links it at its first use. */
#include "vm/stack/asm/assembler.h"
#include "vm/stack/exec/stack.h"

/* What these instructions cost is published in docs/student/limits.md, and is part of the cost
 * model. */
static const char source[] =
    ".func sortBy 2\n" /* Local 0 is the list, and local 1 the key function. */
    /* Local 2 holds the items twice. The first copy of each is replaced by its key. */
    "LOAD_LOCAL 0\n DUP\n ADD\n STORE_LOCAL 2\n"
    /* Local 3 is the number of items, and local 4 the index of the next. */
    "LOAD_LOCAL 0\n LEN\n TO_INT\n STORE_LOCAL 3\n"
    "ICONST 0\n STORE_LOCAL 4\n"
    "next: LOAD_LOCAL 4\n LOAD_LOCAL 3\n LT\n JUMP_IF_NOT done\n"
    "LOAD_LOCAL 2\n LOAD_LOCAL 4\n"
    "LOAD_LOCAL 1\n LOAD_LOCAL 2\n LOAD_LOCAL 4\n GET_INDEX\n CALL_VALUE 1\n"
    "SET_INDEX\n"
    "LOAD_LOCAL 4\n ICONST 1\n IADD\n STORE_LOCAL 4\n JUMP next\n"
    "done: LOAD_LOCAL 0\n LOAD_LOCAL 2\n CALL_BUILTIN sortBy 2\n RET\n"
    ".end\n"
    "HALT";

enum { SORT_BY_FUNCTION = 1 };

static sy_status assemble(sy_vm *vm) {
    sy_errors errors = {0};
    sy_status status = sy_assemble(SY_TEXT(source), &vm->sort_by.module, &errors);
    sy_errors_free(&errors);
    return status;
}

sy_status sy_link_sort_by(sy_vm *vm) {
    if (vm->sort_by.closure != NULL) {
        return SY_OK;
    }
    SY_TRY(vm->sort_by.module == NULL ? assemble(vm) : SY_OK);
    assert(sy_statics_needed(vm->sort_by.module) <= SY_SORT_BY_STATICS);
    sy_unit *unit = sy_unit_create(vm->sort_by.module, &vm->statics);
    SY_TRY_MEMORY(unit != NULL);
    /* The newest unit must stay that of the program. */
    unit->older = vm->newest_unit->older;
    vm->newest_unit->older = unit;
    unit->is_builtin = true;
    SY_TRY(sy_unit_link(unit, sy_vm_runtime(vm)));
    sy_value *closure = &vm->static_values[unit->first_closure + SORT_BY_FUNCTION];
    SY_TRY(sy_make_closure(vm, &unit->routines[SORT_BY_FUNCTION], closure));
    vm->sort_by.closure = sy_as_pointer(*closure);
    return SY_OK;
}
