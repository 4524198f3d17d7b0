/* Finds the exact place of an instruction limit that falls between two steps.
 *
 * Public instructions that have no step of their own cannot fail or be observed: they push, pop or
 * store a value, or jump on the outcome of the test before them. So the VM can follow them from the
 * last step that ran, for as long as the count that was left then lasts. */
#include "vm/stack/exec/vm.h"

uint32_t sy_first_unpaid_instruction(const sy_vm *vm) {
    const sy_routine *routine = vm->frame->closure->routine;
    const sy_function *function = sy_routine_function(routine);
    uint32_t index = 0;
    int64_t left = vm->previous.left;
    if (vm->previous.step == NULL) {
        left -= function->local_count / SY_LOCALS_PER_CHARGE;
    } else if (sy_origin_of(routine, vm->previous.step)->instruction < function->length) {
        /* The walk begins by leaving the step's own instruction, which is already paid for. */
        index = sy_origin_of(routine, vm->previous.step)->instruction;
        left++;
    }
    bool truth = vm->previous.truth;
    for (; left > 0 && index < function->length; left--) {
        const sy_instruction *instruction = &function->code[index];
        sy_opcode opcode = instruction->opcode;
        truth ^= opcode == SY_OP_NOT;
        bool jumps = sy_is_conditional_jump(opcode) ? truth == sy_jumps_on_true(opcode)
                                                    : opcode == SY_OP_JUMP;
        index = jumps ? instruction->operand : index + 1;
    }
    return index;
}
