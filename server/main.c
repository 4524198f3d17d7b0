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
    int exit_code = outcome == SY_OPTIONS_WRONG ? EX_USAGE : EXIT_SUCCESS;
    if (outcome == SY_OPTIONS_SERVE && !(sy_host_prepare_process() && sy_service_run(&options))) {
        exit_code = EXIT_FAILURE;
    }
    sy_server_options_free(&options);
    return exit_code;
}
