#include "server/base/log.h"

#include <stdarg.h>
#include <stdio.h>

bool sy_complain(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "stackyardd: %s\n", message);
    return false;
}
