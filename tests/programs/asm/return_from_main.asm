    ICONST 1
    PRINT                   ; expect: 1
    ICONST 2
    RET
    ICONST 3
    PRINT
; expect count: 4
; expect exit: 0
