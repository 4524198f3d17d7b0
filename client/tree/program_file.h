/* A program in a tree: a submission, a reference solution or a checker. */
#ifndef SY_CLIENT_PROGRAM_FILE_H
#define SY_CLIENT_PROGRAM_FILE_H

#include "client/program/source.h"
#include "client/tree/tree.h"

/* The program's language is already set. Its source goes into lasting memory, with text tidied. */
bool sy_node_read_program(const sy_node *file, sy_program *program);

#endif
