; Counts down from 5, keeping the counter on the stack.
    ICONST 5
loop:
    DUP
    PRINT
    ICONST -1
    IADD
    DUP
    JUMPIFZERO done
    JUMP loop
done:
    HALT

; expect: 5
; expect: 4
; expect: 3
; expect: 2
; expect: 1
; expect count: 36
