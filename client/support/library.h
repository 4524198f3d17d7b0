/* Linked in the usual way, libcurl and its dependencies would cost every command several times
 * what it takes to run a small program. So the client loads such libraries on first use. */
#ifndef SY_CLIENT_LIBRARY_H
#define SY_CLIENT_LIBRARY_H

#include "client/support/complaint.h"
#include "protocol/base/library.h"

/* As SY_IMPORTS, with a `load_library()` that complains when it cannot. */
#define SY_LIBRARY(library, FUNCTIONS)                                                     \
    SY_IMPORTS(library, FUNCTIONS)                                                         \
    static bool load_##library(void) {                                                     \
        const char *missing = import_##library();                                          \
        return missing == NULL || SY_COMPLAIN(EX_UNAVAILABLE, "this command needs %s: %s", \
                                              SY_SONAME_##library, missing);               \
    }

#endif
