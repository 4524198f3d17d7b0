/* A run's profile and trace. They can be far larger than the rest of a reply and the server has no
 * use for their parts, so whoever ran the program writes them as JSON, and they travel as that. */
#ifndef SY_PROTOCOL_RUN_OBSERVATIONS_H
#define SY_PROTOCOL_RUN_OBSERVATIONS_H

#include "protocol/run/reply.h"
#include "protocol/run/request.h"

/* Fills the reply's profile and trace from its result, each if the settings ask for it. */
void sy_observations_record(sy_run_reply *reply, const sy_run_settings *settings);
void sy_observations_free(sy_run_reply *reply);

/* Appends those that the reply has, as members of an open object. */
void sy_observations_write_json(sy_buffer *out, const sy_run_reply *reply);
bool sy_observations_read(const sy_fields *body, sy_run_reply *reply);

#endif
