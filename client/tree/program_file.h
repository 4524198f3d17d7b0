/* Reads a program from a tree: a submission, a reference solution or a checker. */
#pragma once

#include "client/program/source.h"
#include "client/tree/tree.h"

/* The caller sets the program's language first. The source goes into the arena, and a text
 * source is given UTF-8 and LF line ends. */
bool sy_node_read_program(const sy_node *file, sy_program *program);
