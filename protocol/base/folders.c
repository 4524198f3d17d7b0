#include "protocol/base/folders.h"

#include <sys/stat.h>

bool sy_make_parents(int descriptor, const char *path, mode_t mode) {
    char *folder = strdup(path);
    bool made = folder != NULL;
    for (size_t index = 0; made && path[index] != '\0'; index++) {
        if (index > 0 && path[index] == '/') {
            folder[index] = '\0';
            made = mkdirat(descriptor, folder, mode) == 0 || errno == EEXIST;
            folder[index] = '/';
        }
    }
    free(folder);
    return made;
}
