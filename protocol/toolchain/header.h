/* The precompiled bits/stdc++.h, which saves most of the time that compiling a contest program
 * takes. It is a file in the cache folder, whose name changes with the compiler, its libraries and
 * the recipe. It is put there whole, so any number of processes may share the folder. */
#pragma once

#include "protocol/toolchain/tools.h"

/* Gives the absolute path that it has or would have. False if there is no cache folder. */
bool sy_header_path(const sy_tools *tools, char path[PATH_MAX]);
