/* The worker: the sandboxed process that compiles and runs programs. It is stackyardd itself, which
 * the pool starts again with a special argument. It has one thread. */
#pragma once

#include <stdbool.h>

/* The first argument of a shared worker, and of a dedicated one, which may run native code. The
 * second is the most memory that it may map, in bytes. */
#define SY_WORKER_ARGUMENT "--internal-worker"
#define SY_DEDICATED_WORKER_ARGUMENT "--internal-dedicated-worker"

/* If the server has Python's image, a worker starts with it open here. */
enum { SY_PYTHON_IMAGE_DESCRIPTOR = 3 };

/* Serves frames on standard input and output until the input ends. */
_Noreturn void sy_worker_main(bool is_dedicated, const char *memory_bytes);
