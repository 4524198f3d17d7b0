# A program with _start has no C library, and talks to Linux
# itself. Run it, and open Step to watch the registers.
    .globl _start
_start:
    li   s0, 3          # times to greet
again:
    li   a0, 1          # standard output
    la   a1, greeting
    li   a2, 15         # its length
    li   a7, 64         # write
    ecall
    addi s0, s0, -1
    bnez s0, again

    li   a0, 0          # the exit code
    li   a7, 93         # exit
    ecall

    .section .rodata
greeting:
    .ascii "Hello, RISC-V!\n"
