    ICONST 1
    PUSH_FLOAT 1
    IADD                    ; expect runtime error: ?
