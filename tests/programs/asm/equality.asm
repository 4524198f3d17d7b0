    ICONST 1
    PUSH_FLOAT 1
    EQ
    PRINT                   ; expect: true
    ICONST 1
    PUSH_FLOAT 1
    SAME
    PRINT                   ; expect: false
    BUILD_COLLECTION 0
    BUILD_COLLECTION 0
    EQ
    PRINT                   ; expect: true
    BUILD_COLLECTION 0
    BUILD_COLLECTION 0
    SAME
    PRINT                   ; expect: false
    BUILD_COLLECTION 0
    DUP
    SAME
    PRINT                   ; expect: true
    PUSH_FLOAT nan
    DUP
    NE
    PRINT                   ; expect: true
    ICONST 2
    PUSH_FLOAT 2.5
    GE
    NOT
    PRINT                   ; expect: true
