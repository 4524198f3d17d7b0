; Pushes n values in one loop and pops them in another, under a call and across one.
    LOADCONST "below"
    ICONST 100
    CALL sum_to
    PRINT                   ; expect: 5050
    PRINT                   ; expect: below

.func sum_to 1
    ICONST 0
push:
    LOAD_LOCAL 0
    CALL boxed
    LOAD_LOCAL 0
    ICONST 1
    ISUB
    DUP
    STORE_LOCAL 0
    JUMPIFNONZERO push
    ICONST 0
    STORE_LOCAL 1
pop:
    DUP
    JUMPIFZERO done
    ICONST 0
    GET_INDEX
    LOAD_LOCAL 1
    IADD
    STORE_LOCAL 1
    JUMP pop
done:
    LOAD_LOCAL 1
    RET
.end

.func boxed 1
    LOAD_LOCAL 0
    BUILD_COLLECTION 1
    RET
.end
