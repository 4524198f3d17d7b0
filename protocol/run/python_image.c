#include "protocol/run/python_image.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define IMAGE_NAME "python.image"
#define INSTALLED_FOLDER "../share/stackyard/"

void sy_python_image_map(sy_python_image *image, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        image->length = (size_t)status.st_size;
        void *bytes = mmap(NULL, image->length, PROT_READ, MAP_PRIVATE, descriptor, 0);
        image->bytes = bytes == MAP_FAILED ? NULL : bytes;
    }
}

const sy_python *sy_python_image_use(sy_python_image *image) {
    if (image->python == NULL && image->bytes != NULL) {
        sy_errors errors = {0};
        sy_python_load(image->bytes, image->length, &image->python, &errors);
        sy_errors_free(&errors);
    }
    return image->python;
}

void sy_python_image_release(sy_python_image *image) {
    if (image->python != NULL) {
        sy_python_free(image->python);
        image->python = NULL;
        madvise(image->bytes, image->length, MADV_DONTNEED);
    }
}

/* ---- Finding it ---- */

/* Opening a named pipe would otherwise wait for a writer. */
static int open_file(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* The image is beside the programs in the build tree, and under the prefix once it is installed. */
static int open_own_image(void) {
    static const char *const places[] = {IMAGE_NAME, INSTALLED_FOLDER IMAGE_NAME};
    char path[PATH_MAX + sizeof INSTALLED_FOLDER IMAGE_NAME];
    if (realpath("/proc/self/exe", path) == NULL) {
        return -1;
    }
    char *name = strrchr(path, '/') + 1;
    int descriptor = -1;
    for (size_t index = 0; descriptor < 0 && index < sizeof places / sizeof *places; index++) {
        memcpy(name, places[index], strlen(places[index]) + 1);
        descriptor = open_file(path);
    }
    return descriptor;
}

/* False if the file is not an image that this program can use. */
static bool read_version(int descriptor, char *version, size_t size) {
    sy_python_image image = {0};
    sy_python_image_map(&image, descriptor);
    bool is_usable = sy_python_image_use(&image) != NULL;
    if (is_usable) {
        snprintf(version, size, "%s", sy_python_version(image.python));
    }
    sy_python_image_release(&image);
    if (image.bytes != NULL) {
        munmap(image.bytes, image.length);
    }
    return is_usable;
}

int sy_python_image_open(const char *chosen, sy_availability *languages) {
    __typeof__(*languages->rows) *row = &languages->rows[SY_LANGUAGE_PYTHON];
    int descriptor = chosen != NULL ? open_file(chosen) : open_own_image();
    char version[sizeof row->version];
    if (descriptor >= 0 && read_version(descriptor, version, sizeof version)) {
        snprintf(row->version, sizeof row->version, "%s", version);
        snprintf(row->toolchain, sizeof row->toolchain, "CPython %s", version);
        return descriptor;
    }
    if (descriptor >= 0) {
        close(descriptor);
        snprintf(row->obstacle, sizeof row->obstacle,
                 "Python's image is damaged, or is for another version of Stackyard. "
                 "Build it again with: make python");
    } else if (chosen != NULL) {
        snprintf(row->obstacle, sizeof row->obstacle,
                 "The file that --python-image names cannot be opened: %s.", strerror(errno));
    } else {
        snprintf(row->obstacle, sizeof row->obstacle,
                 "Python's image has not been built. Add it with: make python");
    }
    return -1;
}
