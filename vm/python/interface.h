/* What the library and the launcher inside the Python image say to each other. The launcher
 * (packaging/python/launcher.c) is compiled for RISC-V with this same header.
 *
 * The launcher's first argument is a task, and the rest are the script's. It speaks to the host
 * with system call SY_PYTHON_HOST_CALL, whose first argument is a sy_python_request. */
#pragma once

#include "vm/stackyard.h"

#define SY_PYTHON_TASK_COMPILE "compile" /* writes the code, marshalled, to standard output */
#define SY_PYTHON_TASK_LIST "list" /* writes lines of a source line, a tab, and what dis says */
#define SY_PYTHON_TASK_RUN "run"

enum { SY_PYTHON_HOST_CALL = 0x5359 };

typedef enum {
    SY_PYTHON_BEGIN,         /* a sy_python_layout; the count starts here */
    SY_PYTHON_ERROR,         /* a message, and a hint or "" */
    SY_PYTHON_OUT_OF_MEMORY, /* the same, for a MemoryError */
    SY_PYTHON_FRAME,         /* of that error, innermost first: function, file, line and column */
} sy_python_request;

/* Where CPython keeps what the host reads from outside, so that looking costs the program nothing.
 * The first three are addresses, and the rest offsets within CPython's structures. */
typedef struct {
    uint64_t current_frame; /* of the pointer to the running frame, or to a structure that has it */
    uint64_t collections[3]; /* of each generation's count, which the objects it freed follow */
    uint64_t code_type;
    int64_t frame_within; /* that pointer's offset within such a structure, or -1 */
    uint64_t object_type;
    uint64_t frame_code, frame_previous, frame_instruction;
    uint64_t code_name, code_file, code_first_line, code_locations, code_instructions;
    uint64_t bytes_length, bytes_content;
    uint64_t string_length, string_state, ascii_content, compact_content;
} sy_python_layout;
