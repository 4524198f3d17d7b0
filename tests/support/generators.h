/* Valid programs from a seed, for comparing ways of running them. A step is specialised by its
 * first execution, so these loop, mostly run to their end, and change their values' types late. The
 * caller frees the source. */
#ifndef SY_TESTS_SUPPORT_GENERATORS_H
#define SY_TESTS_SUPPORT_GENERATORS_H

#include <stdint.h>

char *sy_generate_assembly(uint64_t seed);
char *sy_generate_lox(uint64_t seed);

#endif
