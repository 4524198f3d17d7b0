/* The most that a module and its lowered code take, for each byte of the program. */
#ifndef SY_SERVER_MODULE_SIZE_H
#define SY_SERVER_MODULE_SIZE_H

/* Lox can have an instruction for every byte. */
enum { SY_BYTES_PER_SOURCE_BYTE = 64, SY_BYTES_PER_LOX_BYTE = 128 };

#endif
