    ICONST 1
    BUILD_STACK 1
    ICONST 0
    GET_INDEX               ; expect runtime error: Can't index a stack; use push, pop or peek.
