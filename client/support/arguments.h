/* Parses a command's options and operands, and tells the user of the outcome. */
#pragma once

#include "protocol/options/options.h"

/* False means that the command should return at once: this has printed the help, or complained, or
 * was only asked to list the options. */
bool sy_arguments_parse(sy_arguments *arguments, const sy_option *options);
