/* Starts, runs and stops the whole server. The service owns every part of it, and the calling
 * thread becomes the event loop's. */
#pragma once

#include "server/app/options.h"

/* Serves until SIGTERM, SIGINT or SIGHUP. If it cannot start, it reports why and returns false. */
bool sy_service_run(const sy_server_options *options);
