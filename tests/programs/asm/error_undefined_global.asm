    LOAD missing            ; expect runtime error: Undefined variable 'missing'.
