    ICONST 1
    PRINT                   ; expect: 1
    CALL divide
.func divide 0
    ICONST 1
    ICONST 0
    IDIV                    ; expect runtime error: Integer division by zero.
.end
; expect trace: divide:7 script:3
; expect count: 6
