/* The whole server, from its first worker to a clean stop. */
#ifndef SY_SERVER_SERVICE_H
#define SY_SERVER_SERVICE_H

#include "server/app/options.h"

/* Serves until SIGTERM, SIGINT or SIGHUP. False, having said why, if it could not start. */
bool sy_service_run(const sy_server_options *options);

#endif
