/* Writing instructions into the function that is being compiled.
 *
 * Once memory has run out instructions go missing, so nothing here looks back at the code then. */
#include <stdlib.h>
#include <string.h>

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
    jumps->newest = sy_lox_here(self);
}

void sy_lox_aim(sy_lox *self, sy_lox_jumps jumps, uint32_t target) {
    while (jumps.newest != 0 && !self->builder.out_of_memory) {
        sy_instruction *jump = &self->function->body.code[jumps.newest - 1];
        jumps.newest = jump->operand;
        jump->operand = target;
    }
}

void sy_lox_land(sy_lox *self, sy_lox_jumps jumps) {
    sy_lox_aim(self, jumps, sy_lox_here(self));
    self->function->assignment_end = 0;
}

void sy_lox_emit_assignment(sy_lox *self, sy_place cause, sy_opcode store, uint32_t operand) {
    /* The copy goes under everything that the store pops. */
    static const sy_opcode copies[] = {[1] = SY_OP_DUP, [2] = SY_OP_TUCK, [3] = SY_OP_TUCK2};
    sy_lox_emit_at(self, cause, copies[sy_opcodes[store].pops], 0);
    sy_lox_emit_at(self, cause, store, operand);
    self->function->assignment_end = sy_lox_here(self);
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

sy_lox_clipping sy_lox_cut(sy_lox *self, uint32_t start) {
    sy_body *body = &self->function->body;
    sy_lox_clipping clipping = {.start = start, .length = body->length - start};
    if (clipping.length == 0) {
        return clipping;
    }
    clipping.code = malloc(clipping.length * sizeof *clipping.code);
    if (!sy_builder_allocated(&self->builder, clipping.code != NULL)) {
        return (sy_lox_clipping){0};
    }
    memcpy(clipping.code, body->code + start, clipping.length * sizeof *clipping.code);
    body->length = start;
    return clipping;
}

void sy_lox_paste(sy_lox *self, sy_lox_clipping clipping) {
    uint32_t distance = sy_lox_here(self) - clipping.start;
    for (uint32_t index = 0; index < clipping.length; index++) {
        sy_instruction instruction = clipping.code[index];
        if (sy_opcodes[instruction.opcode].operand == SY_OPERAND_LABEL) {
            instruction.operand += distance;
        }
        sy_builder_emit(&self->builder, &self->function->body, instruction);
    }
    free(clipping.code);
}
