/* Chooses the hint for a runtime error. A step that fails leaves its operands as they were, so this
 * looks at them afterwards, and a run that has no error pays nothing for hints. */
#include "vm/stack/exec/vm.h"
#include "vm/stack/values/advice.h"
#include "vm/stack/values/class.h"
#include "vm/support/guess.h"

enum { MOST_CANDIDATES = 2000 };

static bool has_member(sy_vm *vm, const sy_instance *instance, uint32_t name) {
    const sy_runtime *runtime = sy_vm_runtime(vm);
    return sy_shape_find_field(runtime, instance->shape, name) != SY_NO_FIELD ||
           sy_class_find_method(runtime, instance->shape->owner, name) != NULL;
}

/* Of two names that are equally close, the first in byte order wins. The order of the module's own
 * table cannot decide, since saving a module changes it. */
static void consider_name(sy_guess *guess, sy_text name) {
    sy_guess rival = {.word = guess->word};
    sy_guess_consider(&rival, name);
    if (rival.best.length == 0) {
        return;
    }
    sy_text best = guess->best;
    bool wins = best.length == 0 || rival.distance < guess->distance;
    if (!wins && rival.distance == guess->distance) {
        int order = memcmp(name.bytes, best.bytes, SY_MIN(name.length, best.length));
        wins = order < 0 || (order == 0 && name.length < best.length);
    }
    *guess = wins ? rival : *guess;
}

/* Offers each name that the instance has as a member or, with no instance, each defined global. */
static void consider_names(sy_vm *vm, const sy_instance *instance, sy_guess *guess) {
    size_t left = MOST_CANDIDATES;
    for (const sy_unit *unit = vm->newest_unit; unit != NULL; unit = unit->older) {
        const sy_names *names = &unit->module->names;
        if (names->count > left) {
            return;
        }
        left -= names->count;
        for (uint32_t index = 0; index < names->count; index++) {
            uint32_t slot = unit->names[index].slot;
            bool exists = instance == NULL ? unit->names[index].is_used &&
                                                 vm->static_values[slot] != SY_UNDEFINED
                                           : has_member(vm, instance, slot);
            if (exists) {
                consider_name(guess, names->items[index]);
            }
        }
    }
}

/* Whether the module has an instruction with this opcode and the current step's name. */
static bool module_has(const sy_vm *vm, sy_opcode opcode) {
    const sy_bytecode *module = vm->frame->closure->routine->unit->module;
    uint32_t name = sy_step_name_index(vm);
    for (uint32_t number = 0; number < module->function_count; number++) {
        const sy_function *function = &module->functions[number];
        for (uint32_t index = 0; index < function->length; index++) {
            if (function->code[index].opcode == opcode && function->code[index].operand == name) {
                return true;
            }
        }
    }
    return false;
}

static void explain_undefined_global(sy_vm *vm, sy_error *error) {
    sy_guess guess = {.word = sy_step_name_text(vm)};
    sy_excerpt name = sy_excerpt_of(guess.word);
    bool assigns = vm->step->action == SY_ACTION_ASSIGN_GLOBAL;
    const char *advice = assigns ? NULL : sy_advice_for_global(guess.word);
    consider_names(vm, NULL, &guess);
    for (size_t index = 0; !assigns && index < SY_BUILTIN_COUNT; index++) {
        sy_guess_consider(&guess, sy_text_of(sy_builtins[index].name));
    }
    if (module_has(vm, SY_OP_STORE)) {
        sy_error_set_hint(error, "The declaration of %s has not run yet. Move it further up.",
                          name.text);
    } else if (module_has(vm, SY_OP_SET_FIELD) || module_has(vm, SY_OP_METHOD)) {
        sy_error_set_hint(error,
                          "A field or method needs its instance. Inside a method, write this.%s.",
                          name.text);
    } else if (advice != NULL) {
        sy_error_set_hint(error, "%s", advice);
    } else if (assigns && guess.best.length > 0) {
        sy_error_set_hint(error, "Did you mean '%s'? A new variable needs var.",
                          sy_excerpt_of(guess.best).text);
    } else if (assigns) {
        sy_error_set_hint(error, "A new variable needs var, as in var %s = 0;.", name.text);
    } else if (guess.best.length > 0) {
        sy_error_set_hint(error, "Did you mean '%s'?", sy_excerpt_of(guess.best).text);
    } else {
        sy_error_set_hint(
            error, "Declare it with var. It then exists only inside the braces around that var.");
    }
}

/* Returns advice, or gives the error a hint of its own and returns NULL. */
static const char *explain_member(sy_vm *vm, sy_value receiver, sy_error *error) {
    sy_guess guess = {.word = sy_step_name_text(vm)};
    if (!sy_has_tag(receiver, SY_TAG_INSTANCE)) {
        return sy_advice_for_member(receiver, guess.word);
    }
    if (has_member(vm, sy_as_pointer(receiver), sy_step_name(vm))) {
        return NULL; /* It is the call that failed. */
    }
    consider_names(vm, sy_as_pointer(receiver), &guess);
    if (guess.best.length > 0) {
        sy_error_set_hint(error, "Did you mean '%s'?", sy_excerpt_of(guess.best).text);
        return NULL;
    }
    return "A field exists only once it has been assigned. The method called init is the place for "
           "that.";
}

static const char *explain_lox_step(sy_vm *vm, sy_error *error) {
    const sy_step *step = vm->step;
    switch (step->action) {
    case SY_ACTION_LOAD_GLOBAL:
    case SY_ACTION_ASSIGN_GLOBAL:
        explain_undefined_global(vm, error);
        return NULL;
    case SY_ACTION_GET_FIELD:
    case SY_ACTION_INVOKE:
        return explain_member(vm, SY_B(vm), error);
    case SY_ACTION_SET_FIELD:
        return explain_member(vm, SY_A(vm), error);
    case SY_ACTION_SET_INDEX:
        return sy_advice_for_index(SY_A(vm), SY_B(vm), true);
    case SY_ACTION_BINARY:
    case SY_ACTION_TEST:
    case SY_ACTION_BRANCH:
        if (step->detail == SY_OP_GET_INDEX) {
            return sy_advice_for_index(SY_B(vm), SY_C(vm), false);
        }
        return sy_advice_for_operands(step->detail, SY_B(vm), SY_C(vm));
    case SY_ACTION_CALL:
        if (vm->frame->closure == vm->sort_by.closure) {
            return sy_advice_for_key_function(SY_B(vm));
        }
        return sy_advice_for_call(SY_B(vm), step->detail);
    default:
        return NULL;
    }
}

void sy_add_runtime_hint(sy_vm *vm, sy_error *error) {
    const char *advice = NULL;
    if (sy_vm_runtime(vm)->float_numbers) {
        advice = explain_lox_step(vm, error);
    } else if (vm->step->action == SY_ACTION_BINARY && vm->step->detail != SY_OP_GET_INDEX) {
        advice = sy_advice_for_int_operands(vm->step->detail, SY_B(vm), SY_C(vm));
    }
    if (advice != NULL) {
        sy_error_set_hint(error, "%s", advice);
    }
}
