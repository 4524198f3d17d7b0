#include "protocol/base/library.h"

#include <dlfcn.h>
#include <string.h>

const char *sy_library_import(const char *file, const sy_import *imports) {
    void *library = dlopen(file, RTLD_LAZY);
    for (; library != NULL && imports->name != NULL; imports++) {
        void *function = dlsym(library, imports->name);
        if (function == NULL) {
            break;
        }
        memcpy(imports->pointer, &function, sizeof function);
    }
    return imports->name == NULL ? NULL : dlerror();
}
