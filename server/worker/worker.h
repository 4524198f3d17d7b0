/* The worker: the sandboxed process that compiles and runs programs. It is stackyardd itself, which
 * the pool starts again with a special argument. It has one thread. */
#ifndef SY_SERVER_WORKER_H
#define SY_SERVER_WORKER_H

/* The first argument of a worker. The second is its bytes of address space. */
#define SY_WORKER_ARGUMENT "--internal-worker"

/* Serves frames on standard input and output until the input ends. */
_Noreturn void sy_worker_main(const char *address_space_bytes);

#endif
