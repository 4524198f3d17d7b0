; One ADD serves numbers, strings, lists and vectors. A number spreads over a vector.
    PUSH_FLOAT 10.0
    PUSH_FLOAT 20.0
    PUSH_FLOAT 30.0
    BUILD_VECTOR 3
    PUSH_FLOAT 2.0
    ADD
    DUP
    PRINT                   ; expect: <12.000000,22.000000,32.000000>

    DUP
    MUL                     ; two vectors go item by item
    PRINT                   ; expect: <144.000000,484.000000,1024.000000>
