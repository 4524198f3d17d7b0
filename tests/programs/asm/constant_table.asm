    LOADCONST "a literal first"
    PRINT                   ; expect: a literal first
    LOADCONST 0
    PRINT                   ; expect: zero
    LOADCONST 1
    LOADCONST 2
    ADD
    PRINT                   ; expect: 9.5
    LOADCONST 3
    PRINT                   ; expect: zero
.const "zero"
.const 7
.const 2.5
.const "zero"
