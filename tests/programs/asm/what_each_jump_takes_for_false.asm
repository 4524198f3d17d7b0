; Each line has a letter for each jump that is taken.
    ICONST 0
    CALL try                ; expect: zt
    PUSH_FLOAT 0
    CALL try                ; expect: zt
    PUSH_FALSE
    CALL try                ; expect: zf
    PUSH_NIL
    CALL try                ; expect: nf
    ICONST 3
    CALL try                ; expect: nt
    LOADCONST ""
    CALL try                ; expect: nt

.func try 1
    LOADCONST "z"
    LOAD_LOCAL 0
    JUMPIFZERO second
    POP
    LOADCONST ""
second:
    LOADCONST "n"
    LOAD_LOCAL 0
    JUMPIFNONZERO third
    POP
    LOADCONST ""
third:
    LOADCONST "t"
    LOAD_LOCAL 0
    JUMP_IF fourth
    POP
    LOADCONST ""
fourth:
    LOADCONST "f"
    LOAD_LOCAL 0
    JUMP_IF_NOT done
    POP
    LOADCONST ""
done:
    ADD
    ADD
    ADD
    PRINT
.end
