; Sums the ints below 40,000,000.
        ICONST 0
        STORE_LOCAL 0           ; sum
        ICONST 0
        STORE_LOCAL 1           ; i
loop:   LOAD_LOCAL 1
        ICONST 40000000
        LT
        JUMP_IF_NOT done
        LOAD_LOCAL 0
        LOAD_LOCAL 1
        IADD
        STORE_LOCAL 0
        LOAD_LOCAL 1
        ICONST 1
        IADD
        STORE_LOCAL 1
        JUMP loop
done:   LOAD_LOCAL 0
        PRINT
