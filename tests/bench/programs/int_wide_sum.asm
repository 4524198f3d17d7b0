; Sums 100,000,000 down to 1 on the stack alone. Most of the sums are too wide to fit in a value.
        ICONST 0
        ICONST 100000000
loop:   SWAP
        OVER
        IADD
        SWAP
        ICONST -1
        IADD
        DUP
        JUMPIFZERO done
        JUMP loop
done:   POP
        PRINT
