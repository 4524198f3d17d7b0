    ICONST 3
again:
    DUP
    ICONST 1
    ISUB
    DUP
    JUMPIFNONZERO again
    BUILD_COLLECTION 4
    PRINT                   ; expect: [3, 2, 1, 0]
