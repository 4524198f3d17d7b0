# A program with main can call the C library. Run it, and open
# Step to follow the calls in and out.
# input: 10
    .globl main
main:
    addi sp, sp, -16
    sd   ra, 8(sp)
    sd   zero, 0(sp)
    la   a0, question
    mv   a1, sp
    call scanf
    ld   a0, 0(sp)
    call factorial
    mv   a2, a0
    ld   a1, 0(sp)
    la   a0, answer
    call printf
    li   a0, 0
    ld   ra, 8(sp)
    addi sp, sp, 16
    ret

# Takes n in a0, and returns n! in a0.
    .globl factorial
factorial:
    bgtz a0, recurse
    li   a0, 1
    ret
recurse:
    addi sp, sp, -16
    sd   ra, 8(sp)
    sd   a0, 0(sp)
    addi a0, a0, -1
    call factorial
    ld   t0, 0(sp)
    mul  a0, a0, t0
    ld   ra, 8(sp)
    addi sp, sp, 16
    ret

    .section .rodata
question:
    .string "%ld"
answer:
    .string "%ld! = %ld\n"
