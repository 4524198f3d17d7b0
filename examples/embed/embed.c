/* Runs a Lox program inside this process, under a limit, and reports what it cost.
 *
 *     cc embed.c $(pkg-config --cflags --libs stackyard) -o embed
 *     ./embed 'print 10 + 20;'
 */
#include <stackyard.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool write_output(void *context, sy_stream stream, const char *bytes, size_t length) {
    (void)context;
    return fwrite(bytes, 1, length, stream == SY_STDOUT ? stdout : stderr) == length;
}

static void print_errors(const sy_errors *errors) {
    for (size_t index = 0; index < errors->count; index++) {
        const sy_error *error = &errors->items[index];
        fprintf(stderr, "line %" PRIu32 ": %s\n", error->line, error->message);
    }
}

static int run(const sy_module *module) {
    sy_options options = sy_default_options();
    options.limits.instructions = 1000000;
    options.host.write = write_output;

    sy_result result;
    sy_run(module, &options, &result);
    print_errors(&result.errors);
    printf("%s after %" PRIu64 " instructions\n", sy_status_name(result.status),
           result.stats.instructions);
    int exit_code = result.exit_code;
    sy_result_free(&result);
    return exit_code;
}

int main(int count, char **arguments) {
    const char *source = count > 1 ? arguments[1] : "print 10 + 20;";
    sy_module *module = NULL;
    sy_errors errors = {NULL, 0, 0};
    sy_status status = sy_compile(SY_LANGUAGE_LOX, source, strlen(source), &module, &errors);
    print_errors(&errors);
    sy_errors_free(&errors);
    if (status != SY_OK) {
        return sy_status_exit_code(status);
    }
    int exit_code = run(module);
    sy_module_free(module);
    return exit_code;
}
