/* A run's profile and trace. They can be far larger than the rest of a reply, and the server has no
 * use for their parts. So the process that ran the program writes them as JSON, and the others pass
 * that text on. The reply owns it, and any one thread at a time may use these functions on it. */
#pragma once

#include "protocol/run/reply.h"
#include "protocol/run/request.h"

/* Fills the reply's profile and trace from its result, each if the settings ask for it. */
void sy_observations_record(sy_run_reply *reply, const sy_run_settings *settings);
void sy_observations_free(sy_run_reply *reply);

/* Appends the profile and the trace, if the reply has them, as members of an open object. */
void sy_observations_write_json(sy_buffer *out, const sy_run_reply *reply);
bool sy_observations_read(const sy_fields *body, sy_run_reply *reply);
