/* Messages for whoever runs the server. */
#ifndef SY_SERVER_LOG_H
#define SY_SERVER_LOG_H

#include <stdbool.h>

/* Writes one line to standard error. Returns false, so that a step can end with it. */
bool sy_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
