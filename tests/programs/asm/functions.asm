    ICONST 100
    ICONST 7
    ICONST 2
    CALL minus
    PRINT                   ; expect: 5
.func minus 2
    LOADCONST "left behind"
    LOAD_LOCAL 0
    LOAD_LOCAL 1
    ISUB
    RET
.end
; The main program carries on after a function.
    CALL no_return
    PRINT                   ; expect: nil
    PRINT                   ; expect: 100
    CALL fresh_local
    CALL fresh_local
; expect: nil
; expect: nil

.func no_return 0
    ICONST 1
.end

.func fresh_local 0
    LOAD_LOCAL 0
    PRINT
    ICONST 1
    STORE_LOCAL 0
.end
