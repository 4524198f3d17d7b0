; Fibonacci numbers, with both of them on the stack and changing places at each turn.
    ICONST 0
    ICONST 1
again:
    SWAP
    OVER
    IADD
    DUP
    ICONST 100
    LT
    JUMP_IF again
    PRINT                   ; expect: 144
    PRINT                   ; expect: 89
