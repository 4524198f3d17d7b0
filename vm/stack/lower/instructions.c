/* Emits the steps for every instruction except tests and jumps. */
#include "vm/stack/bytecode/builtin_table.h"
#include "vm/stack/lower/lowering.h"

static sy_step *emit_result(sy_lowering *lowering, sy_action action, sy_operand b, sy_operand c) {
    return sy_emit(lowering, action, sy_result_operand(lowering, true), b, c);
}

/* Stores the popped operands in the order in which they were pushed. */
static void pop_operands(sy_lowering *lowering, sy_operand *operands, uint32_t count) {
    while (count > 0) {
        operands[--count] = sy_pop(lowering);
    }
}

/* ---- The stack and variables ---- */

/* SWAP, OVER, arithmetic, SWAP is how stack code says `second = second op top`. */
static bool updates_second(const sy_lowering *lowering) {
    int opcode = sy_upcoming(lowering, 1);
    bool is_arithmetic = (opcode >= SY_OP_IADD && opcode <= SY_OP_IMUL) ||
                         (opcode >= SY_OP_ADD && opcode <= SY_OP_MOD);
    return sy_upcoming(lowering, 0) == SY_OP_OVER && is_arithmetic &&
           sy_upcoming(lowering, 2) == SY_OP_SWAP;
}

static void lower_update_of_second(sy_lowering *lowering, sy_operand second, sy_operand top) {
    uint32_t arithmetic = lowering->next + 1;
    lowering->origin.instruction = arithmetic;
    lowering->position += 2;
    sy_emit(lowering, SY_ACTION_BINARY, second, second, top)->detail =
        lowering->function->code[arithmetic].opcode;
    lowering->next += 3;
}

static void lower_swap(sy_lowering *lowering) {
    sy_operand operands[2];
    int next = sy_upcoming(lowering, 0);
    /* Two entries may stay in each other's registers only if the next step reads both at once. */
    bool both_read_next = next >= 0 && sy_opcodes[next].pops == 2 && sy_opcodes[next].pushes == 1 &&
                          sy_opcodes[next].operand == SY_OPERAND_NONE && next != SY_OP_INHERIT;
    if (both_read_next) {
        pop_operands(lowering, operands, 2);
        sy_push(lowering, operands[1]);
        sy_push(lowering, operands[0]);
        return;
    }
    sy_operand second = sy_pop_materialized(lowering, 2);
    sy_operand top = sy_register(second.index + 1);
    if (updates_second(lowering)) {
        lower_update_of_second(lowering, second, top);
    } else {
        sy_emit(lowering, SY_ACTION_SWAP, second, top, SY_NO_OPERAND);
    }
    sy_push_materialized(lowering, 2);
}

static void lower_tuck(sy_lowering *lowering, uint32_t count) {
    sy_operand first = sy_pop_materialized(lowering, count);
    sy_emit(lowering, SY_ACTION_TUCK, first, SY_NO_OPERAND, SY_NO_OPERAND)->d = count;
    sy_push_materialized(lowering, count + 1);
}

static void lower_dup(sy_lowering *lowering) {
    sy_edge edge;
    if (sy_flow_short_circuit(&lowering->flow, lowering->next - 1, &edge)) {
        sy_lower_test(lowering);
    } else {
        sy_push(lowering, sy_peek(lowering, 0));
    }
}

static void lower_load(sy_lowering *lowering, uint32_t name) {
    if (sy_is_defined(lowering, name)) {
        sy_push(lowering, sy_global(lowering, name));
    } else {
        emit_result(lowering, SY_ACTION_LOAD_GLOBAL, sy_global(lowering, name), SY_NO_OPERAND);
    }
}

static void lower_store(sy_lowering *lowering, const sy_instruction *store) {
    bool checked = store->opcode == SY_OP_ASSIGN && !sy_is_defined(lowering, store->operand);
    sy_operand value = sy_pop(lowering);
    sy_operand target = sy_store_target(lowering, lowering->next - 1);
    sy_emit(lowering, checked ? SY_ACTION_ASSIGN_GLOBAL : SY_ACTION_MOVE, target, value,
            SY_NO_OPERAND);
}

/* ---- Calls and returns ---- */

static void lower_builtin(sy_lowering *lowering, sy_builtin builtin, uint32_t count,
                          bool has_callee) {
    sy_operand arguments[SY_MAXIMUM_BUILTIN_ARGUMENTS];
    for (size_t index = 0; index < SY_COUNT_OF(arguments); index++) {
        arguments[index] = sy_static(SY_STATIC_UNDEFINED);
    }
    pop_operands(lowering, arguments, count);
    if (has_callee) {
        sy_pop(lowering);
    }
    sy_step *step = emit_result(lowering, SY_ACTION_BUILTIN, arguments[0], arguments[1]);
    step->detail = (uint8_t)builtin;
    step->d = arguments[2].index * (uint32_t)sizeof(sy_value);
    step->statics |= arguments[2].is_static * SY_STATIC_D;
}

/* Returns the builtin that the callee is sure to be, if it takes that many arguments. Otherwise it
 * returns SY_BUILTIN_COUNT. */
static sy_builtin known_builtin(const sy_lowering *lowering, sy_operand callee, uint32_t count) {
    if (!callee.is_static || callee.calls_change) {
        return SY_BUILTIN_COUNT;
    }
    sy_value value = lowering->unit->statics->values[callee.index];
    if (!sy_is_other(value, SY_TYPE_BUILTIN)) {
        return SY_BUILTIN_COUNT;
    }
    sy_builtin builtin = sy_as_object(value)->count;
    if (builtin == SY_BUILTIN_sort_by) { /* It calls the program, so it must be a call itself. */
        return SY_BUILTIN_COUNT;
    }
    const sy_builtin_info *info = &sy_builtins[builtin];
    return count >= info->fewest_arguments && count <= info->most_arguments ? builtin
                                                                            : SY_BUILTIN_COUNT;
}

static void emit_call(sy_lowering *lowering, sy_action action, sy_operand target, sy_operand first,
                      uint32_t count) {
    sy_materialize_before_call(lowering);
    /* The operands are popped by now, so this origin leaves them out. While the callee runs, they
     * are not roots of this frame. */
    sy_step_origin before = lowering->origin;
    sy_set_origin(lowering, before.instruction, before.instruction);
    lowering->origin.call_operands =
        (uint16_t)(before.used_registers - lowering->origin.used_registers);
    lowering->origin.used_registers = before.used_registers;
    sy_operand result = sy_result_operand(lowering, false);
    sy_emit(lowering, action, result, target, first)->detail = (uint8_t)count;
}

static void lower_call(sy_lowering *lowering, uint32_t function) {
    uint32_t arity = lowering->unit->routines[function].arity;
    sy_operand first = sy_pop_materialized(lowering, arity);
    emit_call(lowering, SY_ACTION_CALL, sy_static(lowering->unit->first_closure + function), first,
              arity);
}

static void lower_call_builtin(sy_lowering *lowering, sy_builtin builtin, uint32_t count) {
    if (builtin == SY_BUILTIN_sort_by && !lowering->unit->is_builtin) {
        emit_call(lowering, SY_ACTION_CALL, sy_static(lowering->unit->sort_by),
                  sy_pop_materialized(lowering, count), count);
    } else {
        lower_builtin(lowering, builtin, count, false);
    }
}

static void lower_call_value(sy_lowering *lowering, uint32_t count) {
    sy_builtin builtin = known_builtin(lowering, sy_peek(lowering, count), count);
    if (builtin != SY_BUILTIN_COUNT) {
        lower_builtin(lowering, builtin, count, true);
        return;
    }
    sy_operand first = sy_pop_materialized(lowering, count);
    emit_call(lowering, SY_ACTION_CALL, sy_pop(lowering), first, count);
}

static void lower_invoke(sy_lowering *lowering, uint32_t count) {
    sy_operand receiver_slot = sy_register(sy_pop_materialized(lowering, count).index - 1);
    emit_call(lowering, SY_ACTION_INVOKE, sy_pop(lowering), receiver_slot, count);
}

static void lower_invoke_super(sy_lowering *lowering, uint32_t count) {
    sy_operand class = sy_pop(lowering);
    emit_call(lowering, SY_ACTION_INVOKE_SUPER, class, sy_pop_materialized(lowering, count + 1),
              count);
}

void sy_emit_spill_mark(sy_lowering *lowering, sy_action action) {
    if (lowering->function->variable_depth) {
        sy_emit(lowering, action, sy_register(lowering->function->local_count), SY_NO_OPERAND,
                SY_NO_OPERAND);
    }
}

static void lower_halt(sy_lowering *lowering) {
    sy_emit_bare(lowering, SY_ACTION_HALT);
    lowering->reachable = false;
}

void sy_lower_return(sy_lowering *lowering, sy_operand value) {
    if (lowering->function == &lowering->unit->module->functions[SY_MAIN_FUNCTION]) {
        lower_halt(lowering);
        return;
    }
    if (lowering->flow.captures_locals) {
        sy_emit_bare(lowering, SY_ACTION_CLOSE);
    }
    sy_emit_spill_mark(lowering, SY_ACTION_END_SPILLS);
    sy_emit(lowering, SY_ACTION_RETURN, SY_NO_OPERAND, value, SY_NO_OPERAND);
    lowering->reachable = false;
}

/* ---- Everything whose operands go straight into one step ---- */

static void lower_plain(sy_lowering *lowering, const sy_instruction *instruction,
                        sy_action action) {
    const sy_opcode_info *info = &sy_opcodes[instruction->opcode];
    sy_operand operands[3] = {SY_NO_OPERAND, SY_NO_OPERAND, SY_NO_OPERAND};
    bool writes_to_first = action == SY_ACTION_SET_INDEX || action == SY_ACTION_SET_FIELD;
    pop_operands(lowering, writes_to_first ? operands : operands + 1, info->pops);
    if (action == SY_ACTION_INHERIT || action == SY_ACTION_METHOD) {
        sy_push(lowering, operands[1]);
    } else if (info->pushes > 0) {
        operands[0] = sy_result_operand(lowering, true);
    }
    sy_step *step = sy_emit(lowering, action, operands[0], operands[1], operands[2]);
    step->detail = instruction->opcode;
    if (info->operand == SY_OPERAND_UPVALUE) {
        step->d = instruction->operand;
    } else if (info->operand == SY_OPERAND_FUNCTION) {
        step->routine = &lowering->unit->routines[instruction->operand];
    }
}

static sy_action plain_action(sy_opcode opcode) {
    static const uint8_t actions[SY_COUNT_OF(sy_opcodes)] = {
        [SY_OP_PRINT] = SY_ACTION_PRINT,
        [SY_OP_SET_INDEX] = SY_ACTION_SET_INDEX,
        [SY_OP_LOAD_UPVALUE] = SY_ACTION_LOAD_UPVALUE,
        [SY_OP_STORE_UPVALUE] = SY_ACTION_STORE_UPVALUE,
        [SY_OP_CLASS] = SY_ACTION_CLASS,
        [SY_OP_INHERIT] = SY_ACTION_INHERIT,
        [SY_OP_METHOD] = SY_ACTION_METHOD,
        [SY_OP_GET_FIELD] = SY_ACTION_GET_FIELD,
        [SY_OP_SET_FIELD] = SY_ACTION_SET_FIELD,
        [SY_OP_GET_SUPER] = SY_ACTION_GET_SUPER,
    };
    if (actions[opcode] != SY_ACTION_NOTHING) {
        return actions[opcode];
    }
    return sy_opcodes[opcode].pops == 1 ? SY_ACTION_UNARY : SY_ACTION_BINARY;
}

static void lower_closure(sy_lowering *lowering, const sy_instruction *instruction) {
    uint32_t store =
        sy_store_after_capture(lowering->unit->module, lowering->function, lowering->next - 1);
    if (store != SY_NO_STORE) {
        sy_emit(lowering, SY_ACTION_MOVE, sy_store_target(lowering, store),
                sy_static(SY_STATIC_NIL), SY_NO_OPERAND);
    }
    lower_plain(lowering, instruction, SY_ACTION_CLOSURE);
}

static void lower_build(sy_lowering *lowering, const sy_instruction *instruction) {
    sy_operand first = sy_pop_materialized(lowering, instruction->operand);
    sy_step *step = emit_result(lowering, SY_ACTION_BUILD, first, SY_NO_OPERAND);
    step->detail = instruction->opcode;
    step->d = instruction->operand;
}

void sy_lower_instruction(sy_lowering *lowering, const sy_instruction *instruction) {
    uint32_t operand = instruction->operand;
    sy_statics *statics = lowering->unit->statics;
    /* clang-format off */
    switch (instruction->opcode) {
    case SY_OP_ICONST:
        sy_push(lowering, sy_static(sy_statics_add_literal(statics, (int32_t)operand)));
        break;
    case SY_OP_LOADCONST:    sy_push(lowering, sy_static(lowering->unit->first_constant + operand)); break;
    case SY_OP_PUSH_NIL:     sy_push(lowering, sy_static(SY_STATIC_NIL)); break;
    case SY_OP_PUSH_TRUE:    sy_push(lowering, sy_static(SY_STATIC_TRUE)); break;
    case SY_OP_PUSH_FALSE:   sy_push(lowering, sy_static(SY_STATIC_FALSE)); break;
    case SY_OP_LOAD_LOCAL:   sy_push(lowering, sy_local(lowering, operand)); break;
    case SY_OP_OVER:         sy_push(lowering, sy_peek(lowering, 1)); break;
    case SY_OP_POP:          sy_pop(lowering); break;
    case SY_OP_DUP:          lower_dup(lowering); break;
    case SY_OP_SWAP:         lower_swap(lowering); break;
    case SY_OP_TUCK:         lower_tuck(lowering, 2); break;
    case SY_OP_TUCK2:        lower_tuck(lowering, 3); break;
    case SY_OP_LOAD:         lower_load(lowering, operand); break;
    case SY_OP_JUMP:         sy_lower_jump(lowering); break;
    case SY_OP_HALT:         lower_halt(lowering); break;
    case SY_OP_RET:          sy_lower_return(lowering, sy_pop(lowering)); break;
    case SY_OP_CALL:         lower_call(lowering, operand); break;
    case SY_OP_CALL_BUILTIN: lower_call_builtin(lowering, operand, instruction->argument_count); break;
    case SY_OP_CALL_VALUE:   lower_call_value(lowering, instruction->argument_count); break;
    case SY_OP_INVOKE:       lower_invoke(lowering, instruction->argument_count); break;
    case SY_OP_INVOKE_SUPER: lower_invoke_super(lowering, instruction->argument_count); break;
    case SY_OP_CLOSURE:      lower_closure(lowering, instruction); break;
    case SY_OP_CLOSE_UPVALUES:
        sy_emit(lowering, SY_ACTION_CLOSE, sy_register(operand), SY_NO_OPERAND, SY_NO_OPERAND);
        break;
    case SY_OP_STORE: case SY_OP_ASSIGN: case SY_OP_STORE_LOCAL:
        lower_store(lowering, instruction);
        break;
    case SY_OP_BUILD_COLLECTION: case SY_OP_BUILD_STACK: case SY_OP_BUILD_VECTOR:
        lower_build(lowering, instruction);
        break;
    case SY_OP_EQ: case SY_OP_NE: case SY_OP_LT: case SY_OP_LE: case SY_OP_GT: case SY_OP_GE:
    case SY_OP_SAME: case SY_OP_NOT:
    case SY_OP_JUMP_IF: case SY_OP_JUMP_IF_NOT: case SY_OP_JUMPIFZERO: case SY_OP_JUMPIFNONZERO:
        sy_lower_test(lowering);
        break;
    default:
        lower_plain(lowering, instruction, plain_action(instruction->opcode));
    }
    /* clang-format on */
}
