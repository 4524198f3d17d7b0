# Hand-written assembly with no .type or .size, whose every count is known. `countdown` loops to its
# own first instruction, both by a branch and by a jump.
    .globl _start
_start:
    li s1, 3
again:
    call outer              # start calls
    addi s1, s1, -1
    bnez s1, again
    li a0, 0
    li a7, 93
    ecall

outer:
    addi sp, sp, -16
    sd ra, 8(sp)
    li a0, 100
    call countdown          # outer calls
    ld ra, 8(sp)            # outer resumes
    addi sp, sp, 16
    ret

countdown:
    addi a0, a0, -1         # countdown begins
    andi t0, a0, 1
    bnez t0, countdown
    beqz a0, done
    j countdown
done:
    ret
