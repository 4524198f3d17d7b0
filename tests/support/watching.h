/* What a server says about itself: its log and its metrics. */
#pragma once

#include "tests/support/http.h"

/* The log so far. Valid until the next shell command. */
const char *sy_test_log(const sy_test_server *server);
/* Waits for the line about this reply, and returns it as if it were one. Valid until the next. */
sy_test_reply sy_test_logged(const sy_test_server *server, sy_test_reply reply);

const char *sy_test_metrics(const sy_test_server *server);
/* The series is a name, without its prefix, and its labels. */
long long sy_test_metric(const sy_test_server *server, const char *series);
