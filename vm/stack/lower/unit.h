/* A unit is a module linked into one VM. Its names and constants have slots among the statics, and
 * each of its functions has a routine, which is lowered at its first call. The VM owns its units
 * and statics, and only its thread uses them. A unit borrows its module. */
#pragma once

#include "vm/stack/bytecode/module.h"
#include "vm/stack/lower/step.h"
#include "vm/stack/values/runtime.h"

enum { SY_STATIC_NIL, SY_STATIC_FALSE, SY_STATIC_TRUE, SY_STATIC_UNDEFINED, SY_FIXED_STATICS };

/* The globals and constants of a VM. Linking fills the array from the bottom, and all that it adds
 * are roots. Lowering puts the ints of ICONST instructions at the top, where the collector does not
 * look, since their number depends on how the code is lowered. */
typedef struct {
    sy_value *values;
    size_t count;
    size_t unused_constants; /* among those; the collector is not charged for scanning them */
    size_t first_literal;
    size_t unreserved; /* capacity that no unit has reserved */
    /* Whether a later run can see the variables of one that the instruction limit stopped. */
    bool outlive_limit;
    /* In a session, successive modules share their globals, so every name and its slot is kept. */
    bool shared;
    sy_names names;
    uint32_t *name_slots;
    size_t name_slot_capacity;
} sy_statics;

typedef struct {
    uint32_t slot;     /* the global's, and also the number that stands for a member's name */
    uint8_t changes;   /* how often the global can get a value; 2 stands for any more */
    bool is_used;      /* the module uses the name as a global */
    bool main_defines; /* while main is lowered: every path to here has stored it */
    bool is_function;  /* a closure is stored in it as soon as it is made */
} sy_unit_name;

typedef struct sy_unit {
    const sy_bytecode *module;
    struct sy_unit *older;
    sy_statics *statics;
    sy_unit_name *names;
    uint32_t first_constant;
    uint32_t first_closure; /* a slot for each function, filled for main and CALL's targets */
    uint32_t sort_by;       /* the slot of that builtin if CALL_BUILTIN names it, and otherwise 0 */
    bool is_builtin;        /* it is the VM's own code for sortBy, and no part of the program */
    sy_routine routines[];
} sy_unit;

void sy_statics_start(sy_statics *statics, sy_value *values, size_t capacity, bool shared);
void sy_statics_free(sy_statics *statics);

/* Returns the most statics that linking and lowering the module can add. */
size_t sy_statics_needed(const sy_bytecode *module);

SY_INLINE uint32_t sy_statics_add(sy_statics *statics, sy_value value) {
    statics->values[statics->count] = value;
    return (uint32_t)statics->count++;
}

SY_INLINE uint32_t sy_statics_add_literal(sy_statics *statics, int32_t literal) {
    statics->values[--statics->first_literal] = sy_small_int(literal);
    return (uint32_t)statics->first_literal;
}

/* Returns NULL when memory ran out. */
sy_unit *sy_unit_create(const sy_bytecode *module, sy_statics *statics);
sy_status sy_unit_link(sy_unit *unit, sy_runtime *runtime);
void sy_unit_free(sy_unit *unit);

SY_INLINE const sy_function *sy_routine_function(const sy_routine *routine) {
    return &routine->unit->module->functions[routine->function];
}
