/* Sends requests to a course's server, for the course commands. Replies and paths last until the
 * command ends, and nobody frees them. A function that returns false has printed why. */
#pragma once

#include "client/course/logins.h"
#include "client/course/values.h"
#include "client/support/arguments.h"

/* Parses the arguments, and then fills in the server's address and token from the saved logins. */
bool sy_start_course_command(sy_arguments *arguments, const sy_option *options,
                             sy_endpoint *server);

/* Drops the slash that a shell adds when it completes a slug as the name of the problem's
 * folder. */
const char *sy_slug_as_typed(const char *word);
/* Returns /v1/problems/SLUG followed by the rest. */
const char *sy_problem_path(const char *slug, const char *rest);
/* Returns "&NAME=VALUE", or "" if the value is NULL. */
const char *sy_query_part(const char *name, const char *value);

/* Sends one request, and fails unless its status is a success. An empty reply reads as {}. */
bool sy_call_json(const sy_endpoint *server, sy_http_request *exchange, json_t **reply);
/* Like sy_call_json, but leaves the reply's bytes in the exchange, for the caller to free. */
bool sy_call_for_bytes(const sy_endpoint *server, sy_http_request *exchange);
/* Like sy_call_json, but tries again if the server is busy or the connection is lost. The request
 * must be safe to repeat. */
bool sy_call_with_retries(const sy_endpoint *server, sy_http_request *exchange, json_t **reply);

bool sy_get(const sy_endpoint *server, const char *path, json_t **reply);
/* The body may be NULL. */
bool sy_send(const sy_endpoint *server, const char *method, const char *path, const json_t *body,
             json_t **reply);
/* Fetches up to `most` rows of a list, page by page, into {NAME: [...]}. The reply has `next` if
 * there are more. The filters are made by sy_query_part. */
bool sy_get_list(const sy_endpoint *server, const char *name, const char *filters, uint64_t most,
                 json_t **reply);
/* Polls the path until the reply's `state` is "done". */
bool sy_await(const sy_endpoint *server, const char *path, json_t **reply);
