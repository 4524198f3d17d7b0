; SWAP, OVER, arithmetic and SWAP change the value under the top, and leave the top alone.
    ICONST 100
    ICONST 4
again:
    SWAP
    OVER
    ISUB
    SWAP
    ICONST 1
    ISUB
    DUP
    JUMPIFNONZERO again
    PRINT                   ; expect: 0
    PRINT                   ; expect: 90
    LOADCONST "a"
    LOADCONST "b"
    SWAP
    OVER
    ADD
    SWAP
    PRINT                   ; expect: b
    PRINT                   ; expect: ab
    ICONST 1
    ICONST 0
    SWAP
    OVER
    MOD                     ; expect runtime error: Integer division by zero.
    SWAP
