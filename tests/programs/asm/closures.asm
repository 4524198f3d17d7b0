    ICONST 10
    STORE_LOCAL 0
    CLOSURE next
    STORE first
    LOAD first
    CALL_VALUE 0
    PRINT                   ; expect: 11
    LOAD_LOCAL 0
    PRINT                   ; expect: 11
    CLOSE_UPVALUES 0
    ICONST 50
    STORE_LOCAL 0
    LOAD first
    CALL_VALUE 0
    PRINT                   ; expect: 12
    CLOSURE maker
    CALL_VALUE 0
    DUP
    PRINT                   ; expect: <fn odd name>
    CALL_VALUE 0
    PRINT                   ; expect: 50

.func next 0
.capture local 0
    LOAD_UPVALUE 0
    ICONST 1
    IADD
    DUP
    STORE_UPVALUE 0
    RET
.end

.func maker 0
.capture local 7
.capture local 0
    CLOSURE reader
    RET
.end

.func reader 0 "odd name"
.capture upvalue 1
    LOAD_UPVALUE 0
    RET
.end
