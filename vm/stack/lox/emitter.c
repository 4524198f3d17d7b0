/* Writes instructions into the function that is being compiled.
 *
 * Once memory has run out, the builder drops new instructions. Functions here that change earlier
 * code check for that first, since the code may be missing. */

#include "vm/stack/lox/state.h"

void sy_lox_emit_call(sy_lox *self, sy_place cause, sy_opcode opcode, uint32_t name,
                      uint32_t argument_count) {
    sy_place place = cause.line == self->previous.place.line ? cause : self->previous.place;
    sy_instruction instruction = {(uint8_t)opcode, (uint8_t)argument_count, name, place.line,
                                  place.column};
    sy_builder_emit(&self->builder, &self->function->body, instruction);
}

void sy_lox_emit_at(sy_lox *self, sy_place cause, sy_opcode opcode, uint32_t operand) {
    sy_lox_emit_call(self, cause, opcode, operand, 0);
}

void sy_lox_emit(sy_lox *self, sy_opcode opcode, uint32_t operand) {
    sy_lox_emit_at(self, self->previous.place, opcode, operand);
}

void sy_lox_emit_jump(sy_lox *self, sy_opcode opcode, sy_lox_jumps *jumps) {
    sy_lox_emit(self, opcode, jumps->newest);
    jumps->newest = sy_lox_code_length(self);
}

void sy_lox_patch_jumps(sy_lox *self, sy_lox_jumps jumps, uint32_t target) {
    while (jumps.newest != 0 && !self->builder.out_of_memory) {
        sy_instruction *jump = &self->function->body.code[jumps.newest - 1];
        jumps.newest = jump->operand;
        jump->operand = target;
    }
}

void sy_lox_patch_jumps_here(sy_lox *self, sy_lox_jumps jumps) {
    sy_lox_patch_jumps(self, jumps, sy_lox_code_length(self));
    self->function->assignment_end = 0;
}

void sy_lox_emit_assignment(sy_lox *self, sy_place cause, sy_opcode store, uint32_t operand) {
    /* An assignment has a value, so a copy of it goes beneath everything that the store pops. */
    static const sy_opcode copies[] = {[1] = SY_OP_DUP, [2] = SY_OP_TUCK, [3] = SY_OP_TUCK2};
    sy_lox_emit_at(self, cause, copies[sy_opcodes[store].pops], 0);
    sy_lox_emit_at(self, cause, store, operand);
    self->function->assignment_end = sy_lox_code_length(self);
}

void sy_lox_discard(sy_lox *self) {
    sy_lox_function *function = self->function;
    sy_body *body = &function->body;
    if (function->assignment_end != 0 && function->assignment_end == body->length &&
        !self->builder.out_of_memory) {
        body->length--;
        body->code[body->length - 1] = body->code[body->length];
    } else {
        sy_lox_emit(self, SY_OP_POP, 0);
    }
    function->assignment_end = 0;
}

void sy_lox_negate(sy_lox *self, sy_place cause, uint32_t start) {
    sy_body *body = &self->function->body;
    if (body->length == start + 1 && !self->builder.out_of_memory &&
        body->code[start].opcode == SY_OP_LOADCONST) {
        sy_constant constant = self->builder.module->constants[body->code[start].operand];
        if (constant.kind == SY_CONSTANT_FLOAT) {
            constant.real = -constant.real;
            body->code[start].operand = sy_builder_constant(&self->builder, constant);
            return;
        }
    }
    sy_lox_emit_at(self, cause, SY_OP_NEG, 0);
}

sy_lox_moved_code sy_lox_cut_code(sy_lox *self, uint32_t start) {
    sy_body *body = &self->function->body;
    sy_lox_moved_code moved = {.start = start, .length = body->length - start};
    if (moved.length == 0) {
        return moved;
    }
    moved.code = malloc(moved.length * sizeof *moved.code);
    if (!sy_builder_allocated(&self->builder, moved.code != NULL)) {
        return (sy_lox_moved_code){0};
    }
    memcpy(moved.code, body->code + start, moved.length * sizeof *moved.code);
    body->length = start;
    return moved;
}

void sy_lox_paste_code(sy_lox *self, sy_lox_moved_code moved) {
    uint32_t distance = sy_lox_code_length(self) - moved.start;
    for (uint32_t index = 0; index < moved.length; index++) {
        sy_instruction instruction = moved.code[index];
        if (sy_opcodes[instruction.opcode].operand == SY_OPERAND_LABEL) {
            instruction.operand += distance;
        }
        sy_builder_emit(&self->builder, &self->function->body, instruction);
    }
    free(moved.code);
}
