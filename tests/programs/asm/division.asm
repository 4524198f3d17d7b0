    ICONST -7
    ICONST 2
    DIV
    PRINT                   ; expect: -3
    ICONST -7
    ICONST 2
    IDIV
    PRINT                   ; expect: -3
    ICONST -7
    ICONST 2
    IREM
    PRINT                   ; expect: -1
    ICONST -7
    ICONST 2
    MOD
    PRINT                   ; expect: 1
    ICONST -7
    PUSH_FLOAT 2
    DIV
    PRINT                   ; expect: -3.5
    ICONST 1
    TO_FLOAT
    ICONST 0
    DIV
    PRINT                   ; expect: inf
    PUSH_FLOAT -2.9
    TO_INT
    NEG
    PRINT                   ; expect: 2
