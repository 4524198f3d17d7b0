/* Loads a shared library on first use, so that a process which does not need it starts faster. A
 * library stays loaded until the process ends. The build defines SY_SONAME_x for each library x. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    void *pointer; /* the address of the function pointer to fill */
} sy_import;

/* The imports end with a NULL name. Returns NULL, or what is missing. */
const char *sy_library_import(const char *file, const sy_import *imports);

#define SY_IMPORT_POINTER(library, prefix, name) __typeof__(prefix##name) *(name);
#define SY_IMPORT_ENTRY(library, prefix, name) {#prefix #name, &(library).name},

/* Defines `library`, a struct of functions with the types that their header declares, and
 * `import_library()`, which fills it. FUNCTIONS(X) holds X(library, prefix, rest of the name).
 * Threads may share it once it has succeeded. */
#define SY_IMPORTS(library, FUNCTIONS)                                      \
    static struct { FUNCTIONS(SY_IMPORT_POINTER) }(library);                \
    static const char *import_##library(void) {                             \
        static const sy_import imports[] = {FUNCTIONS(SY_IMPORT_ENTRY){0}}; \
        static const char *missing = "";                                    \
        if (missing != NULL) {                                              \
            missing = sy_library_import(SY_SONAME_##library, imports);      \
        }                                                                   \
        return missing;                                                     \
    }
