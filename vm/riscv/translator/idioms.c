/* Short sequences that compilers emit for want of an instruction, and that are translated as one.
 * Nothing may jump into the middle of the translation, so such a jump gets a block of its own. */
#include "vm/riscv/isa/soft_float.h"
#include "vm/riscv/translator/translator.h"

/* ---- A branch over one instruction, which is a conditional move ---- */

/* A profile counts whole blocks, so there the branch must stay a branch. */
static bool is_conditional_move(const sy_translator *translator, const sy_riscv_instruction *branch,
                                const sy_riscv_instruction *skipped) {
    const sy_riscv_definition *definition = sy_riscv_definition_of(skipped);
    bool is_cheap = definition->action == SY_RISCV_DO_CONSTANT ||
                    (definition->action == SY_RISCV_DO_ARITHMETIC &&
                     (sy_ir_traits[definition->detail] & SY_IR_PURE));
    return is_cheap && branch->immediate == branch->length + skipped->length &&
           translator->machine->tally == NULL;
}

static void translate_conditional_move(sy_translator *translator,
                                       const sy_riscv_instruction *branch,
                                       sy_riscv_instruction skipped) {
    sy_ir_variable result = skipped.rd;
    sy_ir_variable value = SY_RISCV_SCRATCH;
    skipped.rd = SY_RISCV_SCRATCH;
    sy_translate_integer(translator, &skipped);
    const sy_ir_instruction *last = sy_last_ir(translator);
    if (last != NULL && last->operation == SY_IR_MOVE && last->right != SY_CONSTANT_OPERAND) {
        value = last->right;
    }
    sy_ir_instruction *select = sy_add_ir(translator, SY_IR_SELECT, SY_IR_I64, result, branch->rs1,
                                          sy_operand_of(branch->rs2));
    select->condition = sy_ir_opposite(sy_riscv_definition_of(branch)->detail);
    select->third = value;
    select->offset = 1;
    translator->likely_values[result] = 0;
}

/* ---- frflags, a comparison and fsflags, which is a comparison that raises no flag ---- */

static bool is_quiet_comparison(const sy_riscv_instruction *sequence) {
    const sy_riscv_instruction *save = &sequence[0];
    const sy_riscv_instruction *restore = &sequence[2];
    return (sequence[1].opcode == SY_RISCV_FLT_D || sequence[1].opcode == SY_RISCV_FLE_D) &&
           !sy_riscv_writes_csr(save) && save->immediate == SY_RISCV_CSR_FLAGS &&
           sequence[1].rd != save->rd && restore->opcode == SY_RISCV_CSRRW &&
           restore->immediate == SY_RISCV_CSR_FLAGS && restore->rs1 == save->rd &&
           restore->rd == SY_RISCV_DISCARD;
}

/* This looks at the bits, since any float instruction might raise a flag. */
static void exit_if_nan(sy_translator *translator, sy_ir_variable value) {
    sy_add_ir(translator, SY_IR_FLOAT_ABSOLUTE, SY_IR_F64, SY_RISCV_FLOAT_SCRATCH, value,
              SY_NO_OPERAND);
    sy_add_exit_if(translator, SY_IR_I64, SY_RISCV_FLOAT_SCRATCH, SY_IR_ABOVE,
                   sy_constant((int64_t)sy_float_infinity(SY_DOUBLE)));
}

/* Comparing two numbers raises nothing, so there is nothing to restore. */
static void translate_quiet_comparison(sy_translator *translator,
                                       const sy_riscv_instruction *sequence) {
    exit_if_nan(translator, sequence[1].rs1);
    exit_if_nan(translator, sequence[1].rs2);
    sy_add_ir(translator, SY_IR_READ_FLOAT_FLAGS, SY_IR_I64, sequence[0].rd, SY_NO_VARIABLE,
              SY_NO_OPERAND);
    sy_add_ir(translator, SY_IR_OR, SY_IR_I64, sequence[0].rd, sequence[0].rd,
              sy_operand_of(SY_RISCV_FLAGS));
    sy_translate_float(translator, &sequence[1]);
}

/* ---- Finding and translating ---- */

sy_idiom sy_idiom_at(const sy_translator *translator, uint64_t address,
                     const sy_riscv_instruction *first) {
    sy_idiom idiom = {.sequence = {*first}};
    bool is_short_branch = sy_riscv_definition_of(first)->action == SY_RISCV_DO_BRANCH &&
                           first->immediate > 0 && first->immediate <= 8;
    if (!is_short_branch && first->opcode != SY_RISCV_CSRRS) {
        return idiom;
    }
    idiom.sequence[1] = sy_instruction_at(translator, address + first->length);
    unsigned length = first->length + idiom.sequence[1].length;
    if (is_short_branch) {
        idiom.length = is_conditional_move(translator, first, &idiom.sequence[1]) ? length : 0;
        idiom.cost = 1;
        return idiom;
    }
    idiom.sequence[2] = sy_instruction_at(translator, address + length);
    idiom.length = is_quiet_comparison(idiom.sequence) ? length + idiom.sequence[2].length : 0;
    idiom.cost = 3;
    return idiom;
}

void sy_translate_idiom(sy_translator *translator, const sy_idiom *idiom) {
    if (idiom->sequence[0].opcode == SY_RISCV_CSRRS) {
        translate_quiet_comparison(translator, idiom->sequence);
    } else {
        translate_conditional_move(translator, &idiom->sequence[0], idiom->sequence[1]);
    }
}
