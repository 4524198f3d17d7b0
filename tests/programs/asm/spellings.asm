    push_int 2
    OP_ICONST 0x10
    op_IMul
    Print                   ; expect: 32
    PUSH 1.5
    PUSH_FLOAT 2
    MULTIPLY
    PRINT                   ; expect: 3
    JMP .L$1
.L$1: also: PUSH "a;b"
    PRINT                   ; expect: a;b
    PUSH true
    PRINT                   ; expect: true
    ICONST 'A'
    PRINT                   ; expect: 65
    PUSH_STRING "q\"\\\x41\101\u00e9"
    PRINT                   ; expect: q"\AAé
