    ICONST 10
    ICONST 20
    IADD
    PRINT                   ; expect: 30
    HALT
; expect count: 5
