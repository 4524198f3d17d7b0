#include "vm/stack/bytecode/verifier.h"

#include "vm/stack/bytecode/builtin_table.h"
#include "vm/support/errors.h"

/* While a function is walked, its depths are signed. */
#define UNVISITED INT32_MIN
#define LOWEST_DEPTH (INT32_MIN / 2)

/* How many locals and upvalues a function must have in order to make a given closure. */
typedef struct {
    uint64_t locals;
    uint64_t upvalues;
} capture_needs;

typedef struct {
    sy_builder *builder;
    sy_bytecode *module;
    sy_fault_handler *handler;
    void *context;
    size_t fault_count;
    bool silenced;
    capture_needs *needs;
    sy_function *function;
    sy_fault at;
    uint32_t *pending; /* jump targets that have a depth and are still to be walked */
    size_t pending_count;
    size_t pending_capacity;
} verifier;

SY_PRINTF(2) static void fault(verifier *self, const char *format, ...) {
    self->fault_count++;
    if (self->silenced) {
        return;
    }
    char message[SY_MAXIMUM_MESSAGE_BYTES];
    SY_FORMAT_INTO(message, format);
    sy_fault found = self->at;
    found.message = message;
    self->silenced = !self->handler(self->context, &found);
}

/* ---- Operands ---- */

static bool check_range(verifier *self, const sy_instruction *instruction, const char *what,
                        uint32_t count) {
    if (instruction->operand < count) {
        return true;
    }
    fault(self, "%s names %s %u, but there %s %u.", sy_opcodes[instruction->opcode].mnemonic, what,
          instruction->operand, count == 1 ? "is" : "are", count);
    return false;
}

static void need_locals(verifier *self, uint64_t count) {
    if (count > SY_MAXIMUM_SLOTS) {
        fault(self, "A function may have at most %u locals.", SY_MAXIMUM_SLOTS);
    } else {
        self->function->local_count = SY_MAX(self->function->local_count, (uint32_t)count);
    }
}

static void check_function_use(verifier *self, const sy_instruction *instruction) {
    if (instruction->operand == SY_MAIN_FUNCTION) {
        fault(self, "%s cannot name the main program.", sy_opcodes[instruction->opcode].mnemonic);
        return;
    }
    if (instruction->opcode == SY_OP_CALL) {
        if (self->module->functions[instruction->operand].capture_count > 0) {
            fault(self, "CALL cannot reach a function that captures variables; "
                        "use CLOSURE and CALL_VALUE.");
        }
        if (self->module->functions[instruction->operand].arity > SY_MAXIMUM_ARGUMENTS) {
            fault(self, "CALL can pass at most %d arguments.", SY_MAXIMUM_ARGUMENTS);
        }
        return;
    }
    capture_needs needs = self->needs[instruction->operand];
    uint32_t upvalues = self->function->capture_count;
    need_locals(self, needs.locals);
    if (needs.upvalues > upvalues) {
        fault(self, "The closure captures upvalue %u, but the code that makes it has %u upvalue%s.",
              (uint32_t)(needs.upvalues - 1), upvalues, sy_plural(upvalues));
    }
}

static void check_builtin_call(verifier *self, const sy_instruction *instruction) {
    const sy_builtin_info *builtin = &sy_builtins[instruction->operand];
    unsigned fewest = builtin->fewest_arguments;
    unsigned most = builtin->most_arguments;
    unsigned given = instruction->argument_count;
    if (given >= fewest && given <= most) {
        return;
    }
    if (fewest == most) {
        fault(self, "%s takes %u argument%s, not %u.", builtin->name, most, sy_plural(most), given);
    } else {
        fault(self, "%s takes %u to %u arguments, not %u.", builtin->name, fewest, most, given);
    }
}

/* Returns whether the instruction's stack effect and successors can be worked out. */
static bool check_operand(verifier *self, const sy_instruction *instruction) {
    const sy_bytecode *module = self->module;
    switch (sy_opcodes[instruction->opcode].operand) {
    case SY_OPERAND_CONSTANT:
        check_range(self, instruction, "constant", module->constant_count);
        return true;
    case SY_OPERAND_NAME:
    case SY_OPERAND_METHOD:
        check_range(self, instruction, "name", module->names.count);
        return true;
    case SY_OPERAND_UPVALUE:
        check_range(self, instruction, "upvalue", self->function->capture_count);
        return true;
    case SY_OPERAND_LOCAL:
        need_locals(self, (uint64_t)instruction->operand + 1);
        return true;
    case SY_OPERAND_LABEL:
        return instruction->operand == self->function->length ||
               check_range(self, instruction, "instruction", self->function->length);
    case SY_OPERAND_FUNCTION:
        if (!check_range(self, instruction, "function", module->function_count)) {
            return false;
        }
        check_function_use(self, instruction);
        return true;
    case SY_OPERAND_BUILTIN:
        if (check_range(self, instruction, "builtin", SY_BUILTIN_COUNT)) {
            check_builtin_call(self, instruction);
        }
        return true;
    case SY_OPERAND_COUNT:
        if (instruction->operand > SY_MAXIMUM_SLOTS) {
            fault(self, "An instruction may collect at most %u values.", SY_MAXIMUM_SLOTS);
            return false;
        }
        return true;
    default:
        return true;
    }
}

static bool check_instruction(verifier *self, const sy_instruction *instruction) {
    const sy_opcode_info *info = &sy_opcodes[instruction->opcode];
    if (info->mnemonic == NULL) {
        fault(self, "0x%02X is not an opcode.", instruction->opcode);
        return false;
    }
    if (instruction->argument_count != 0 && !sy_operand_has_arguments(info->operand)) {
        fault(self, "%s takes no argument count.", info->mnemonic);
        return false;
    }
    return check_operand(self, instruction);
}

/* ---- Stack depths ---- */

/* Records that a path reaches the instruction with this depth. Returns whether it is the first. */
static bool arrive(verifier *self, uint32_t index, int32_t depth) {
    int32_t *known = (int32_t *)&self->function->depths[index];
    if (*known == UNVISITED) {
        *known = depth;
        return true;
    }
    self->function->variable_depth |= *known != depth;
    return false;
}

static void walk_later(verifier *self, uint32_t index, int32_t depth) {
    if (arrive(self, index, depth)) {
        SY_BUILDER_APPEND(self->builder, self->pending, self->pending_count, self->pending_capacity,
                          index);
    }
}

/* Follows the code from one instruction until it stops or joins a walked path. Returns whether
 * the stack underflowed on the way. */
static bool walk_from(verifier *self, uint32_t index, bool reporting) {
    const sy_function *function = self->function;
    bool underflowed = false;
    int64_t depth = (int32_t)function->depths[index];
    while (index < function->length) {
        const sy_instruction *instruction = &function->code[index];
        const sy_opcode_info *info = &sy_opcodes[instruction->opcode];
        uint32_t pops = sy_instruction_pops(self->module, instruction);
        self->at.instruction = index;
        underflowed |= pops > depth;
        if (reporting && pops > depth) {
            fault(self, SY_UNDERFLOW_MESSAGE, info->mnemonic, pops, sy_plural(pops),
                  (uint32_t)depth);
            depth = pops; /* so that one mistake gives one error */
        }
        depth = SY_MAX(depth - pops + info->pushes, LOWEST_DEPTH);
        if (depth > SY_MAXIMUM_SLOTS) {
            fault(self, "The stack may hold at most %u values.", SY_MAXIMUM_SLOTS);
            break;
        }
        if (info->operand == SY_OPERAND_LABEL) {
            walk_later(self, instruction->operand, (int32_t)depth);
        }
        if (!sy_falls_through(instruction->opcode) || !arrive(self, ++index, (int32_t)depth)) {
            break;
        }
    }
    return underflowed;
}

static bool walk_function(verifier *self, bool reporting) {
    sy_function *function = self->function;
    for (uint32_t index = 0; index <= function->length; index++) {
        function->depths[index] = (uint32_t)UNVISITED;
    }
    bool underflowed = false;
    walk_later(self, 0, 0);
    while (self->pending_count > 0) {
        underflowed |= walk_from(self, self->pending[--self->pending_count], reporting);
    }
    return underflowed;
}

/* An underflow is only an error if all paths agree on the depth, which is known after a whole walk.
 * So the first walk lets depths go negative, and a second one reports them. */
static void derive_depths(verifier *self) {
    sy_function *function = self->function;
    function->depths = sy_arena_allocate(&self->module->arena,
                                         ((size_t)function->length + 1) * sizeof *function->depths);
    if (!sy_builder_allocated(self->builder, function->depths != NULL)) {
        return;
    }
    self->at.about_depth = true;
    if (walk_function(self, false) && !function->variable_depth) {
        walk_function(self, true);
    }
    /* Where depths are unknown, only the function's length bounds how much it can push at once. */
    if (function->variable_depth && function->length > SY_MAXIMUM_SLOTS) {
        self->at.instruction = SY_WHOLE_FUNCTION;
        fault(self, "A function whose stack depth varies may have at most %u instructions.",
              SY_MAXIMUM_SLOTS);
    }
    for (uint32_t index = 0; index <= function->length; index++) {
        if (function->depths[index] == (uint32_t)UNVISITED) {
            function->depths[index] = SY_UNREACHABLE;
        } else if (function->variable_depth) {
            function->depths[index] = 0;
        }
    }
}

/* ---- Functions ---- */

static void enter(verifier *self, uint32_t number) {
    self->function = &self->module->functions[number];
    self->at = (sy_fault){.function = number, .instruction = SY_WHOLE_FUNCTION};
}

static void check_declaration(verifier *self, uint32_t number) {
    enter(self, number);
    const sy_function *function = self->function;
    if (number == SY_MAIN_FUNCTION) {
        if (function->arity != 0 || function->capture_count != 0) {
            fault(self, "The main program takes no arguments and captures nothing.");
        }
    } else if (function->name >= self->module->names.count) {
        fault(self, "The function has name %u, which is not in the table.", function->name);
    }
    if (function->arity > SY_MAXIMUM_ARGUMENTS + 1) {
        fault(self, "A function's arity is at most %d.", SY_MAXIMUM_ARGUMENTS + 1);
    }
    /* This is worked out once here, since any number of CLOSUREs may name the function. */
    capture_needs *needs = &self->needs[number];
    for (uint32_t index = 0; index < function->capture_count; index++) {
        sy_capture capture = function->captures[index];
        uint64_t *needed = capture.is_local ? &needs->locals : &needs->upvalues;
        *needed = SY_MAX(*needed, (uint64_t)capture.index + 1);
    }
    if (needs->locals > SY_MAXIMUM_SLOTS || needs->upvalues > SY_MAXIMUM_SLOTS) {
        fault(self, "A captured variable's number must be below %u.", SY_MAXIMUM_SLOTS);
    }
}

static void check_code(verifier *self, uint32_t number) {
    enter(self, number);
    sy_function *function = self->function;
    function->local_count = function->arity;
    bool walkable = true;
    for (uint32_t index = 0; index < function->length; index++) {
        self->at.instruction = index;
        walkable &= check_instruction(self, &function->code[index]);
    }
    if (walkable) {
        derive_depths(self);
    }
}

static void check_totals(verifier *self) {
    const sy_bytecode *module = self->module;
    uint64_t instructions = 0;
    uint64_t captures = 0;
    for (uint32_t number = 0; number < module->function_count; number++) {
        instructions += module->functions[number].length;
        captures += module->functions[number].capture_count;
    }
    enter(self, SY_MAIN_FUNCTION);
    if (instructions > SY_MAXIMUM_INSTRUCTIONS || captures > SY_MAXIMUM_CAPTURES ||
        module->function_count > SY_MAXIMUM_FUNCTIONS) {
        fault(self, "A module may have at most %u instructions, %u functions and %u captures.",
              SY_MAXIMUM_INSTRUCTIONS, SY_MAXIMUM_FUNCTIONS, SY_MAXIMUM_CAPTURES);
    }
}

bool sy_verify(sy_builder *builder, sy_fault_handler *handler, void *context) {
    sy_bytecode *module = builder->module;
    verifier self = {.builder = builder, .module = module, .handler = handler, .context = context};
    self.needs = builder->out_of_memory ? NULL : calloc(module->function_count, sizeof *self.needs);
    if (!sy_builder_allocated(builder, self.needs != NULL)) {
        return false;
    }
    check_totals(&self);
    for (uint32_t number = 0; number < module->function_count; number++) {
        check_declaration(&self, number);
    }
    for (uint32_t number = 0; number < module->function_count; number++) {
        check_code(&self, number);
    }
    free(self.needs);
    free(self.pending);
    return self.fault_count == 0 && !builder->out_of_memory;
}

bool sy_report_fault_by_number(void *errors, const sy_fault *fault) {
    if (fault->instruction == SY_WHOLE_FUNCTION) {
        return sy_errors_add(errors, 0, 0, "Invalid function %u: %s", fault->function,
                             fault->message) != NULL;
    }
    return sy_errors_add(errors, 0, 0, "Invalid instruction %u of function %u: %s",
                         fault->instruction, fault->function, fault->message) != NULL;
}
