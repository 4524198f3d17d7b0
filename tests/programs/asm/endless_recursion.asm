    CALL dive
.func dive 0
    CALL dive
    RET
.end
; expect status: stack_limit
