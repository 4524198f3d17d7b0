# Every C and C++ program is linked with this file, and with --wrap for each routine named below.
# The note asks the machine to trap on division by zero, and to honour the hints that
# vm/riscv/isa/long_double.h describes. It is assembled without the preprocessor.
    .section .note.stackyard, "a", @note
    .balign 4
    .word 10, 4, 1
    .asciz "Stackyard"
    .balign 4
    .word 3

.macro hinted name, operation
    .section .text.__wrap_\name, "ax", @progbits
    .globl __wrap_\name
    .type __wrap_\name, @function
__wrap_\name:
    .cfi_startproc
    li t1, 1
    slti zero, zero, \operation
    bnez t1, 1f
    ret
1:  tail __real_\name
    .cfi_endproc
    .size __wrap_\name, . - __wrap_\name
.endm

    hinted __addtf3, 1
    hinted __subtf3, 2
    hinted __multf3, 3
    hinted __divtf3, 4
    hinted sqrtl, 5
    hinted __eqtf2, 6
    hinted __netf2, 6
    hinted __lttf2, 6
    hinted __letf2, 6
    hinted __gttf2, 6
    hinted __getf2, 6
    hinted __floatsitf, 7
    hinted __floatditf, 7
    hinted __extenddftf2, 8

    .section .note.GNU-stack, "", @progbits
