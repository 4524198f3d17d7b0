/* Makes the names that compilers give to functions short enough to read. It keeps no state. */
#pragma once

#include "vm/support/errors.h"

/* A symbol as its author would say it: with its namespaces and classes, but with no parameters,
 * template arguments or suffix of the optimiser's. "_ZNSt6vectorIiSaIiEE2atEm.isra.0" becomes
 * "std::vector::at". Returns false for a C++ symbol that cannot be read, which is then given as it
 * is. */
bool sy_shorten_symbol(const char *symbol, sy_excerpt *name);

/* The same for a name in the source's own words, such as "max<int>". */
sy_excerpt sy_shorten_source_name(const char *name);
