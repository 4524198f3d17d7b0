/* Finds the file that `make python` writes, and maps it into memory. One thread at a time uses a
 * sy_python_image. */
#pragma once

#include "protocol/run/availability.h"

/* Opens the chosen file or, if that is NULL, the one that came with this program. Fills in Python's
 * row, and returns a descriptor for the caller to close, or -1 if the language is off. */
int sy_python_image_open(const char *chosen, sy_availability *languages);

/* Starts zeroed. */
typedef struct {
    void *bytes; /* NULL unless it is mapped */
    size_t length;
    sy_python *python; /* NULL unless it is in use */
} sy_python_image;

/* Maps the file read-only. That takes no memory until its pages are read. */
void sy_python_image_map(sy_python_image *image, int descriptor);
/* Returns NULL if the image is not mapped or is damaged, or if memory ran out. */
const sy_python *sy_python_image_use(sy_python_image *image);
/* Gives back the memory that using it took. Its modules must have been freed. */
void sy_python_image_release(sy_python_image *image);
