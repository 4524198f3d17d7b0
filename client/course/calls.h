/* Calls on a course's server. Replies are in lasting memory. */
#ifndef SY_CLIENT_CALLS_H
#define SY_CLIENT_CALLS_H

#include "client/course/logins.h"
#include "client/course/values.h"
#include "client/support/arguments.h"

/* Like sy_arguments_parse, and then completes the server from the saved logins. */
bool sy_start_course_command(sy_arguments *arguments, const sy_option *options,
                             sy_endpoint *server);

/* A shell completes a slug with a slash, since its folder has the same name. Lasting. */
const char *sy_slug_as_typed(const char *word);
/* As in /v1/problems/SLUG/rest. Lasting. */
const char *sy_problem_path(const char *slug, const char *rest);
/* As in "&NAME=VALUE", or "" if the value is NULL. Lasting. */
const char *sy_query_part(const char *name, const char *value);

/* One exchange, which must succeed. An empty reply reads as an empty object. */
bool sy_call(const sy_endpoint *server, sy_http_request *exchange, json_t **reply);
/* Likewise, but leaves the reply in the exchange as it came, for the caller to free. */
bool sy_call_for_bytes(const sy_endpoint *server, sy_http_request *exchange);
/* For an exchange that is safe to repeat: rides out a busy server or a lost connection. */
bool sy_call_patiently(const sy_endpoint *server, sy_http_request *exchange, json_t **reply);

bool sy_get(const sy_endpoint *server, const char *path, json_t **reply);
/* The body may be NULL. */
bool sy_send(const sy_endpoint *server, const char *method, const char *path, const json_t *body,
             json_t **reply);
/* Joins pages into {NAME: [...]}, up to `most` rows; with more, it also has `next`. The filters
 * are each "&KEY=VALUE". */
bool sy_get_list(const sy_endpoint *server, const char *name, const char *filters, uint64_t most,
                 json_t **reply);
/* Asks until the reply's `state` is "done". */
bool sy_await(const sy_endpoint *server, const char *path, json_t **reply);

#endif
