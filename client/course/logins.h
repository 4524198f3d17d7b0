/* The user's saved tokens: one for each server, and given to no other. */
#ifndef SY_CLIENT_LOGINS_H
#define SY_CLIENT_LOGINS_H

#include "client/net/http.h"

/* The path of a file in the user's private folder, which this makes. Lasting. */
bool sy_private_path(const char *name, const char **path);

/* That of STACKYARD_TOKEN, or NULL. */
const char *sy_environment_token(void);
/* Gives an endpoint without an address that of the last login. */
bool sy_find_server(sy_endpoint *server);
/* Gives it the environment's token, or else the one saved for its address, if there is one. */
bool sy_find_token(sy_endpoint *server);

/* Also makes it the last login. */
bool sy_save_login(const sy_endpoint *server);
bool sy_forget_login(const char *address);

#endif
