    JUMP end
    ICONST 1
    PRINT
end:
; expect count: 1
