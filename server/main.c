#include "server/app/host.h"
#include "server/app/service.h"
#include "server/worker/worker.h"

#include <stdlib.h>
#include <sysexits.h>

int main(int count, char **arguments) {
    if (count == 3 && strcmp(arguments[1], SY_WORKER_ARGUMENT) == 0) {
        sy_worker_main(arguments[2]);
    }
    sy_server_options options;
    sy_options_outcome outcome = sy_server_options_read(count, arguments, &options);
    if (outcome != SY_OPTIONS_SERVE) {
        return outcome == SY_OPTIONS_ANSWERED ? EXIT_SUCCESS : EX_USAGE;
    }
    return sy_host_prepare_process() && sy_service_run(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
}
