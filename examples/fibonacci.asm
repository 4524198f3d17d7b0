; A recursive function, as a simple compiler would write it.
    ICONST 20
    CALL fib
    PRINT                   ; expect: 6765
    HALT

.func fib 1                 ; its argument n is local 0
    LOAD_LOCAL 0
    ICONST 2
    LT
    JUMP_IF_NOT recurse
    LOAD_LOCAL 0
    RET
recurse:
    LOAD_LOCAL 0
    ICONST 1
    ISUB
    CALL fib                ; fib(n - 1) waits on the stack
    LOAD_LOCAL 0
    ICONST 2
    ISUB
    CALL fib
    IADD
    RET
.end
