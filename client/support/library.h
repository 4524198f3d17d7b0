/* Shared libraries that are loaded on first use.
 *
 * Linked in the usual way, libcurl and its dependencies would cost every command several times
 * what it takes to run a small program. The build defines SY_SONAME_x for each library x. */
#ifndef SY_CLIENT_LIBRARY_H
#define SY_CLIENT_LIBRARY_H

#include <stdbool.h>

typedef struct {
    const char *name;
    void *pointer; /* the address of the function pointer to fill */
} sy_import;

/* The imports end with a NULL name. */
bool sy_library_load(const char *file, const sy_import *imports);

#define SY_IMPORT_POINTER(library, prefix, name) __typeof__(prefix##name) *(name);
#define SY_IMPORT_ENTRY(library, prefix, name) {#prefix #name, &(library).name},

/* Defines `library`, a struct of functions with the types that their header declares, and
 * `load_library()`, which fills it. FUNCTIONS(X) holds X(library, prefix, rest of the name). */
#define SY_LIBRARY(library, FUNCTIONS)                                      \
    static struct { FUNCTIONS(SY_IMPORT_POINTER) }(library);                \
    static bool load_##library(void) {                                      \
        static const sy_import imports[] = {FUNCTIONS(SY_IMPORT_ENTRY){0}}; \
        static bool loaded;                                                 \
        loaded = loaded || sy_library_load(SY_SONAME_##library, imports);   \
        return loaded;                                                      \
    }

#endif
