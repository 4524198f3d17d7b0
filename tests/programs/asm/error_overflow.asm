    ICONST 9223372036854775807
    ICONST 1
    IADD                    ; expect runtime error: Integer overflow: 9223372036854775807 + 1 does not fit in 64 bits.
; expect count: 3
