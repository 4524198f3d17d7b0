/* A builder is a process that runs the toolchain for one program, and then ends. It is not confined
 * itself, but each tool that it starts is. It stops and removes its scratch folder as soon as its
 * input closes, so nothing is left behind even if the server is killed.
 *
 * It reads one job frame. It answers with the executable as data, SY_FRAME_BUILT, and a result. */
#pragma once

#include "protocol/toolchain/toolchain.h"

/* The bits of the one byte in SY_FRAME_BUILT. */
enum { SY_BUILT_OUT_OF_TIME = 1, SY_BUILT_WITHOUT_HEADER = 2 };

enum { SY_BUILDER_ARGUMENT_COUNT = 7 };

/* It borrows from the settings. */
typedef struct {
    const char *words[SY_BUILDER_ARGUMENT_COUNT + 1];
    char time_ms[24];
} sy_builder_arguments;

/* One that precompiles the header reads no job, and sends nothing. */
void sy_builder_arguments_fill(sy_builder_arguments *arguments,
                               const sy_toolchain_settings *settings, bool precompiles);

/* Returns only if these are not a builder's arguments. */
void sy_builder_main(int count, char **arguments);
