; A function cannot pop what its caller pushed.
    LOADCONST "the caller's"
    CALL drain
.func drain 0
    ICONST 1
again:
    PRINT                   ; expect runtime error: Stack underflow: PRINT needs 1 value, but the stack has 0.
    JUMP again
.end
; expect: 1
