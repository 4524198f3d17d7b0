    ICONST 1
    STORE_LOCAL 0
    ICONST 2
    STORE_LOCAL 1
    LOAD_LOCAL 0
    LOAD_LOCAL 1
    STORE_LOCAL 0
    STORE_LOCAL 1
    LOAD_LOCAL 0
    LOAD_LOCAL 1
    BUILD_COLLECTION 2
    PRINT                   ; expect: [2, 1]
    ICONST 5
    STORE x
    LOAD x
    ICONST 6
    STORE x
    LOAD x
    ISUB
    PRINT                   ; expect: -1
    LOAD_LOCAL 9
    PRINT                   ; expect: nil
