    ICONST 1
    ICONST 2
    SWAP
    BUILD_COLLECTION 2
    PRINT                   ; expect: [2, 1]
    ICONST 1
    ICONST 2
    OVER
    BUILD_COLLECTION 3
    PRINT                   ; expect: [1, 2, 1]
    ICONST 1
    ICONST 2
    TUCK
    BUILD_COLLECTION 3
    PRINT                   ; expect: [2, 1, 2]
    ICONST 1
    ICONST 2
    ICONST 3
    TUCK2
    BUILD_COLLECTION 4
    PRINT                   ; expect: [3, 1, 2, 3]
    ICONST 1
    DUP
    ICONST 2
    POP
    BUILD_COLLECTION 2
    PRINT                   ; expect: [1, 1]
