; A function cannot pop what its caller pushed.
    LOADCONST "the caller's"
    CALL drain
.func drain 0
    ICONST 1
again:
    PRINT                   ; expect runtime error: Stack underflow.
    JUMP again
.end
; expect: 1
