/* A run's trace and profile, for people to read. */
#ifndef SY_CLIENT_OBSERVATIONS_H
#define SY_CLIENT_OBSERVATIONS_H

#include "client/program/source.h"
#include "protocol/run/reply.h"

/* Prints those that the reply has on standard error. */
bool sy_print_observations(const sy_source *source, const sy_run_reply *reply);

#endif
