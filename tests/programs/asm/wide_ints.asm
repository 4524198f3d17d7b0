    ICONST 2147483647
    ICONST 1
    IADD
    PRINT                   ; expect: 2147483648
    ICONST 9007199254740993
    ICONST 2
    IMUL
    PRINT                   ; expect: 18014398509481986
    ICONST -9223372036854775808
    PRINT                   ; expect: -9223372036854775808
    ICONST 9223372036854775807
    DUP
    ICONST 1
    ISUB
    ISUB
    PRINT                   ; expect: 1
; Doubling in a loop passes through every width.
    ICONST 1
again:
    DUP
    IADD
    DUP
    ICONST 4000000000000000000
    LT
    JUMP_IF again
    PRINT                   ; expect: 4611686018427387904
