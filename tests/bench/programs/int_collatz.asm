; The total number of Collatz steps for every start up to 150,000, with globals for variables.
        ICONST 0
        STORE steps
        ICONST 150000
        STORE start
outer:  LOAD start
        STORE x
inner:  LOAD x
        ICONST 1
        EQ
        JUMP_IF next
        LOAD x
        ICONST 2
        MOD
        JUMPIFZERO even
        LOAD x
        ICONST 3
        IMUL
        ICONST 1
        IADD
        STORE x
        JUMP count
even:   LOAD x
        ICONST 2
        IDIV
        STORE x
count:  LOAD steps
        ICONST 1
        IADD
        STORE steps
        JUMP inner
next:   LOAD start
        ICONST 1
        ISUB
        DUP
        STORE start
        JUMPIFNONZERO outer
        LOAD steps
        PRINT
