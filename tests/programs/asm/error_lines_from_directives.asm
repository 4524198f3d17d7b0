.line 40
    CALL fail
.func fail 0
.line 7 3
    PUSH_NIL
    NEG
.end
; expect status: runtime_error
; expect trace: fail:7 script:40
