/* Keeps the user's tokens in a private file, one for each server. A saved token is never sent to
 * another server. Strings that these return last until the command ends. */
#pragma once

#include "client/net/http.h"

/* Gives the path of a file in the user's private folder, and makes the folder if need be. */
bool sy_private_path(const char *name, const char **path);

/* Returns the value of STACKYARD_TOKEN, or NULL. */
const char *sy_environment_token(void);
/* If server->address is NULL, sets it to that of the last login. */
bool sy_find_server(sy_endpoint *server);
/* Sets server->token from the environment, or else from the saved logins. It may stay NULL. */
bool sy_find_token(sy_endpoint *server);

/* Saves the server's token, and makes this the last login. */
bool sy_save_login(const sy_endpoint *server);
bool sy_forget_login(const char *address);
