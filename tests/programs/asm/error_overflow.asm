    ICONST 9223372036854775807
    ICONST 1
    IADD                    ; expect runtime error: ?
; expect count: 3
