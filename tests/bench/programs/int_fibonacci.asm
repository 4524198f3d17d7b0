; Fibonacci numbers by plain recursion.
        ICONST 35
        CALL fib
        PRINT

.func fib 1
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
        CALL fib
        LOAD_LOCAL 0
        ICONST 2
        ISUB
        CALL fib
        IADD
        RET
.end
