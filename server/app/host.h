/* Prepares the process and its data directory. The main thread calls this at start-up, before any
 * other thread exists. */
#pragma once

#include "protocol/base/buffer.h"

/* Creates the directory that was asked for, or the default one if that is NULL, and appends its
 * path. Reports the reason if it cannot. */
bool sy_host_prepare_data_directory(const char *wanted, sy_buffer *path);

/* Raises the limit on open files as far as it goes, and returns it. */
size_t sy_host_descriptor_limit(void);

/* Sets up signals, malloc and libraries for the whole process. */
bool sy_host_prepare_process(void);
