    CALL stop
    LOADCONST "wrong"
    PRINT
.func stop 0
    LOADCONST "stopping"
    PRINT                   ; expect: stopping
    HALT
.end
; expect count: 4
; expect exit: 0
