    CLASS Base
    CLOSURE Base.init
    METHOD init
    CLOSURE Base.get
    METHOD get
    STORE Base
    CLASS Child
    LOAD Base
    INHERIT
    CLOSURE Child.get
    METHOD get
    ICONST 21
    CALL_VALUE 1
    DUP
    PRINT                   ; expect: Child instance
    DUP
    INVOKE get 0
    PRINT                   ; expect: 42
    LOAD Base
    GET_SUPER get
    CALL_VALUE 0
    PRINT                   ; expect: 21

.func Base.init 2
    LOAD_LOCAL 0
    LOAD_LOCAL 1
    SET_FIELD "the value"
    LOAD_LOCAL 0
    RET
.end

.func Base.get 1
    LOAD_LOCAL 0
    GET_FIELD "the value"
    RET
.end

.func Child.get 1
    LOAD_LOCAL 0
    LOAD Base
    INVOKE_SUPER get 0
    ICONST 2
    IMUL
    RET
.end
