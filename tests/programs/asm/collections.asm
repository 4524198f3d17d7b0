    LOADCONST "ab"
    ICONST 3
    MUL
    PRINT                   ; expect: ababab
    ICONST 1
    ICONST 2
    ICONST 3
    BUILD_STACK 3
    ICONST 2
    ICONST 3
    BUILD_STACK 2
    SUB
    PRINT                   ; expect: [1]
    ICONST 0
    BUILD_COLLECTION 1
    ICONST 3
    MUL
    DUP
    ICONST 1
    LOADCONST "x"
    SET_INDEX
    DUP
    PRINT                   ; expect: [0, "x", 0]
    LEN
    ICONST 2
    DIV
    PRINT                   ; expect: 1
    CALL_BUILTIN Map 0
    DUP
    ICONST 1
    LOADCONST "one"
    SET_INDEX
    PUSH_FLOAT 1
    GET_INDEX
    PRINT                   ; expect: one
