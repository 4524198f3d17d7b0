.numbers float
    LOADCONST "abc"
    LEN
    ICONST 2
    DIV
    PRINT                   ; expect: 1.5
