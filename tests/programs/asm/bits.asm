    ICONST 12
    ICONST 10
    BIT_AND
    PRINT                   ; expect: 8
    ICONST 12
    ICONST 10
    BIT_OR
    PRINT                   ; expect: 14
    ICONST 12
    ICONST 10
    BIT_XOR
    BIT_NOT
    PRINT                   ; expect: -7
    ICONST 1
    ICONST 63
    SHL
    PRINT                   ; expect: -9223372036854775808
    ICONST -16
    ICONST 2
    SHR
    PRINT                   ; expect: -4
    ICONST -1
    ICONST 60
    USHR
    PRINT                   ; expect: 15
    ICONST 0x7FFFFFFFFFFFFFFF
    ICONST 2
    WRAP_MUL
    PRINT                   ; expect: -2
    ICONST 0x7FFFFFFFFFFFFFFF
    ICONST 1
    WRAP_ADD
    ICONST 1
    WRAP_SUB
    PRINT                   ; expect: 9223372036854775807
    ICONST 0x180000000
    WRAP32
    PRINT                   ; expect: -2147483648
