/* Times each program in tests/bench/programs through each interface, in turns with its Lua twin on
 * each peer. A ratio is the peer's CPU time over the command line's: above 1, we are faster. */
#include <err.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/measure.h"

enum { ROUNDS = 3, PEER_COUNT = 3 };

static const char *const peers[PEER_COUNT] = {"luajit -joff", "luajit", "lua5.4"};

static void compare(const char *path, const char *server, double log_ratios[PEER_COUNT]) {
    int stem = (int)(strrchr(path, '.') - path);
    sy_measurement command = {0};
    sy_measurement library = {0};
    sy_measurement http = {0};
    sy_measurement theirs[PEER_COUNT] = {{0}};
    for (int round = 0; round < ROUNDS; round++) {
        sy_keep_best(&command,
                     sy_measure("/dev/null", SY_BUILD_DIRECTORY "/stackyard run %s", path));
        sy_keep_best(&library, sy_measure_library("/dev/null", path));
        sy_keep_best(&http, sy_measure("/dev/null", SY_BUILD_DIRECTORY "/stackyard run %s %s",
                                       server, path));
        for (int peer = 0; peer < PEER_COUNT; peer++) {
            sy_keep_best(&theirs[peer],
                         sy_measure("/dev/null", "%s %.*s.lua", peers[peer], stem, path));
        }
    }
    if (command.output_hash != theirs[0].output_hash || command.output_hash != http.output_hash) {
        errx(1, "%s does not print what its twin does", path);
    }
    printf("%-20s %9.1f %9.1f %9.1f", strrchr(path, '/') + 1, library.cpu_seconds * 1e3,
           command.cpu_seconds * 1e3, http.wall_seconds * 1e3);
    for (int peer = 0; peer < PEER_COUNT; peer++) {
        double ratio = theirs[peer].cpu_seconds / command.cpu_seconds;
        log_ratios[peer] += log(ratio);
        printf(" %12.2f", ratio);
    }
    printf(" %9.1f %9.1f\n", command.peak_mebibytes, theirs[0].peak_mebibytes);
}

int main(void) {
    glob_t programs;
    if (glob("tests/bench/programs/*.{lox,asm}", GLOB_BRACE, NULL, &programs) != 0) {
        errx(1, "run this from the repository's root");
    }
    const char *server = sy_start_server();
    printf("%-20s %9s %9s %9s %12s %12s %12s %9s %9s\n", "", "library", "command", "HTTP", peers[0],
           peers[1], peers[2], "our peak", "-joff's");
    printf("%-20s %9s %9s %9s %12s %12s %12s %9s %9s\n", "", "ms", "ms", "ms", "ratio", "ratio",
           "ratio", "MiB", "MiB");
    double log_ratios[PEER_COUNT] = {0};
    for (size_t index = 0; index < programs.gl_pathc; index++) {
        compare(programs.gl_pathv[index], server, log_ratios);
    }
    printf("%-50s", "geometric mean");
    for (int peer = 0; peer < PEER_COUNT; peer++) {
        printf(" %12.2f", exp(log_ratios[peer] / (double)programs.gl_pathc));
    }
    printf("\n");
    globfree(&programs);
    return 0;
}
