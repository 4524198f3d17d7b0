    ICONST 1
    STORE len
    LOADCONST "four"
    CALL_BUILTIN len 1
    PRINT                   ; expect: 4
    LOAD abs
    ICONST -3
    CALL_VALUE 1
    PRINT                   ; expect: 3
; input: 9223372036854775807
    CALL_BUILTIN readNumber 0
    PRINT                   ; expect: 9223372036854775807
