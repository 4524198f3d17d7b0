/* Finds out at start-up which languages this server can run. A language that depends on anything
 * outside this program has its check here. Only the main thread calls this. */
#pragma once

#include "server/app/options.h"

/* Returns the toolchain's settings, which borrow from the options and from *cache_folder. */
sy_toolchain_settings sy_languages_probe(sy_availability *languages,
                                         const sy_server_options *options,
                                         const char *data_directory, sy_buffer *cache_folder);
/* Logs why each language that is off is so. */
void sy_languages_log(const sy_availability *languages, const sy_server_options *options);
