/* Where variables are, and moving them. */
#include "vm/native/x86_64/emitter.h"

static const uint8_t int_registers[] = {RBX, RCX, RSI, RDI, R8, R9, R10, R11, R12, R13, R14};

enum { INT_COUNT = SY_COUNT_OF(int_registers) };

sy_register_file sy_target_registers(void) {
    return (sy_register_file){INT_COUNT, SY_X86_FLOAT_RESULT};
}

static unsigned host_register(unsigned number) {
    return number < INT_COUNT ? int_registers[number] : number - INT_COUNT;
}

static sy_x86_operand word_of(sy_ir_variable variable) {
    sy_x86_operand word = SY_X86_STATE_FIELD(variables);
    word.displacement += variable * (int32_t)sizeof(uint64_t);
    return word;
}

static bool is_in_vector(const sy_x86_emitter *emitter, sy_ir_variable variable) {
    unsigned number = emitter->assignment->registers[variable];
    return number != SY_NO_REGISTER && number >= INT_COUNT;
}

sy_x86_operand sy_x86_locate(const sy_x86_emitter *emitter, sy_ir_variable variable) {
    unsigned number = emitter->assignment->registers[variable];
    return number == SY_NO_REGISTER ? word_of(variable) : sy_x86_register(host_register(number));
}

unsigned sy_x86_register_or(const sy_x86_emitter *emitter, sy_ir_variable variable,
                            unsigned spare) {
    sy_x86_operand place = sy_x86_locate(emitter, variable);
    return place.is_memory ? spare : place.base;
}

void sy_x86_load_int(sy_x86_emitter *emitter, unsigned reg, sy_ir_variable variable,
                     int64_t constant) {
    if (variable == SY_CONSTANT_OPERAND) {
        sy_x86_load_constant(emitter->code, reg, constant);
        return;
    }
    sy_x86_operand place = sy_x86_locate(emitter, variable);
    if (is_in_vector(emitter, variable)) {
        sy_x86_emit(emitter->code, SY_X86_FROM_VECTOR, place.base, sy_x86_register(reg));
    } else if (!sy_x86_is_register(place, reg)) {
        sy_x86_emit(emitter->code, SY_X86_LOAD | SY_X86_WIDE, reg, place);
    }
}

unsigned sy_x86_int_in_register(sy_x86_emitter *emitter, sy_ir_variable variable, unsigned spare) {
    unsigned reg =
        is_in_vector(emitter, variable) ? spare : sy_x86_register_or(emitter, variable, spare);
    sy_x86_load_int(emitter, reg, variable, 0);
    return reg;
}

unsigned sy_x86_float_in_register(sy_x86_emitter *emitter, sy_ir_variable variable,
                                  unsigned spare) {
    sy_x86_operand place = sy_x86_locate(emitter, variable);
    if (is_in_vector(emitter, variable)) {
        return place.base;
    }
    sy_x86_emit(emitter->code, SY_X86_TO_VECTOR, spare, place);
    return spare;
}

void sy_x86_set_from_int(sy_x86_emitter *emitter, sy_ir_variable variable, unsigned reg) {
    sy_x86_operand place = sy_x86_locate(emitter, variable);
    if (is_in_vector(emitter, variable)) {
        sy_x86_emit(emitter->code, SY_X86_TO_VECTOR, place.base, sy_x86_register(reg));
    } else if (!sy_x86_is_register(place, reg)) {
        sy_x86_emit(emitter->code, SY_X86_STORE | SY_X86_WIDE, reg, place);
    }
}

void sy_x86_set_from_float(sy_x86_emitter *emitter, sy_ir_variable variable, unsigned reg) {
    sy_x86_operand place = sy_x86_locate(emitter, variable);
    if (!is_in_vector(emitter, variable)) {
        sy_x86_emit(emitter->code, SY_X86_FROM_VECTOR, reg, place);
    } else if (place.base != reg) {
        sy_x86_emit(emitter->code, SY_X86_COPY_VECTOR, place.base, sy_x86_register(reg));
    }
}

static void move_each(sy_machine_code *code, const sy_assignment *assignment, uint64_t registers,
                      sy_x86_opcode for_ints, sy_x86_opcode for_floats) {
    for (; registers != 0; registers &= registers - 1) {
        unsigned number = (unsigned)__builtin_ctzll(registers);
        sy_x86_emit(code, number < INT_COUNT ? for_ints : for_floats, host_register(number),
                    word_of(assignment->holders[number]));
    }
}

void sy_x86_transfer(sy_machine_code *code, const sy_assignment *from, const sy_assignment *to,
                     sy_variable_set live) {
    sy_transfer transfer = sy_transfer_between(from, to, live);
    move_each(code, from, transfer.stores, SY_X86_STORE | SY_X86_WIDE, SY_X86_FROM_VECTOR);
    move_each(code, to, transfer.loads, SY_X86_LOAD | SY_X86_WIDE, SY_X86_TO_VECTOR);
}
