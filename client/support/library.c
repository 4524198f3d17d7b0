#include "client/support/library.h"

#include "client/support/complaint.h"

#include <dlfcn.h>
#include <string.h>

bool sy_library_load(const char *file, const sy_import *imports) {
    void *library = dlopen(file, RTLD_LAZY);
    for (; library != NULL && imports->name != NULL; imports++) {
        void *function = dlsym(library, imports->name);
        if (function == NULL) {
            break;
        }
        memcpy(imports->pointer, &function, sizeof function);
    }
    return imports->name == NULL ||
           SY_COMPLAIN(EX_UNAVAILABLE, "this command needs %s: %s", file, dlerror());
}
