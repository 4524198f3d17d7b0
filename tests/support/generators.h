/* Generates valid programs from a seed, for comparing ways of running them. A step is specialised
 * by its first execution, so the programs loop, mostly run to their end, and change their values'
 * types late. They allocate objects of every kind, with short and long lives. The caller frees the
 * source. */
#pragma once

#include <stdint.h>

char *sy_generate_assembly(uint64_t seed);
char *sy_generate_lox(uint64_t seed);
