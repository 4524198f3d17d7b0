/* A stackyardd of this command's own, on a Unix socket in a private temporary folder. */
#ifndef SY_CLIENT_PRIVATE_SERVER_H
#define SY_CLIENT_PRIVATE_SERVER_H

#include "client/net/http.h"
#include "protocol/judge/problem.h"

#include <sys/types.h>

typedef struct {
    sy_endpoint endpoint;
    pid_t keeper;
    int lifeline;
    int log;
} sy_private_server;

/* Returns once the server has read the problem, and takes programs to judge on it. However this
 * process ends, even by SIGKILL, the server is stopped and its folder removed. The caller stops it
 * whatever the outcome. */
bool sy_private_server_start(sy_private_server *server, const sy_limits *ceilings,
                             const sy_judge_problem *problem);
/* If this command has failed, also shows what the server had to say. */
void sy_private_server_stop(sy_private_server *server);

#endif
