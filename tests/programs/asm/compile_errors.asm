    JUMP nowhere            ; expect compile error: Undefined label 'nowhere'.
    PRNT                    ; expect compile error: Unknown instruction 'PRNT'. Did you mean 'PRINT'?
    ICONST                  ; expect compile error: ICONST needs an int.
.func short 0
    ICONST 1
    IADD                    ; expect compile error: Stack underflow: IADD needs 2 values, but the stack has 1.
.end
    CALL shrot              ; expect compile error: Undefined function 'shrot'. Did you mean 'short'?
