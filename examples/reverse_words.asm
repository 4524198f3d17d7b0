; Prints the words of the input backwards. They wait on the stack, however many there are.
    PUSH_NIL                ; marks the bottom
read:
    CALL_BUILTIN readWord 0
    DUP
    JUMP_IF read            ; until the end of the input gives nil
    POP
show:
    DUP
    JUMP_IF_NOT done
    PRINT
    JUMP show
done:
    HALT

; input: one two three
; expect: three
; expect: two
; expect: one
