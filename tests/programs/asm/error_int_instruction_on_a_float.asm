    ICONST 1
    PUSH_FLOAT 1
    IADD                    ; expect runtime error: IADD needs two ints, but got int and float.
