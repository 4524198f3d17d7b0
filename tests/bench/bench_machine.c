/* Times C and C++ programs on the RISC-V machine, in turns with qemu running the same executable
 * and with the host running the same source. The programs are those in tests/bench/guests, or in
 * the folder that GUEST_FOLDER names. NAME.in, if there is one, is the input of NAME.c or NAME.cpp.
 */
#include <err.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/measure.h"

enum { ROUNDS = 3, PATH_BYTES = 4096 };
enum { NATIVE, QEMU, COMMAND, PROFILED, HTTP, WAY_COUNT };

static void build(const char *source) {
    const char *compiler = strstr(source, ".cpp") != NULL ? "g++" : "gcc";
    const char *folder = sy_work_folder();
    sy_measure("/dev/null", "%s -O2 -w %s -o %s/native -lm", compiler, source, folder);
    sy_measure(
        "/dev/null",
        "riscv64-linux-gnu-%s -O2 -w -static -fsigned-char -ffp-contract=off %s -o %s/a.elf -lm",
        compiler, source, folder);
}

static void time_each_way(const char *input, const char *server, sy_measurement best[WAY_COUNT]) {
    const char *folder = sy_work_folder();
    const char *run = SY_BUILD_DIRECTORY "/stackyard run";
    for (int round = 0; round < ROUNDS; round++) {
        sy_keep_best(&best[NATIVE], sy_measure(input, "%s/native", folder));
        sy_keep_best(&best[QEMU], sy_measure(input, "qemu-riscv64 %s/a.elf", folder));
        sy_keep_best(&best[COMMAND], sy_measure(input, "%s %s/a.elf", run, folder));
        sy_keep_best(&best[PROFILED],
                     sy_measure(input, "%s --json --profile %s/a.elf", run, folder));
        sy_keep_best(&best[HTTP], sy_measure(input, "%s %s %s/a.elf", run, server, folder));
    }
}

/* Prints the program's row, and adds the logarithms of its two ratios to the sums. */
static void compare(const char *source, const char *server, double sums[2]) {
    char input[PATH_BYTES];
    sy_measurement best[WAY_COUNT] = {{0}};
    snprintf(input, sizeof input, "%.*s.in", (int)(strrchr(source, '.') - source), source);
    build(source);
    time_each_way(access(input, R_OK) == 0 ? input : "/dev/null", server, best);
    if (best[COMMAND].output_hash != best[QEMU].output_hash ||
        best[HTTP].output_hash != best[QEMU].output_hash) {
        errx(1, "%s does not print what it does under qemu", source);
    }
    double ours = best[COMMAND].cpu_seconds;
    double ratios[2] = {best[QEMU].cpu_seconds / ours, ours / best[NATIVE].cpu_seconds};
    printf("%-20s %9.1f %9.1f %9.1f %9.1f %9.1f %9.2f %9.2f\n", strrchr(source, '/') + 1,
           best[NATIVE].cpu_seconds * 1e3, best[QEMU].cpu_seconds * 1e3, ours * 1e3,
           best[PROFILED].cpu_seconds * 1e3, best[HTTP].wall_seconds * 1e3, ratios[0], ratios[1]);
    sums[0] += log(ratios[0]);
    sums[1] += log(ratios[1]);
}

int main(void) {
    const char *folder =
        getenv("GUEST_FOLDER") != NULL ? getenv("GUEST_FOLDER") : "tests/bench/guests";
    char pattern[PATH_BYTES];
    glob_t sources;
    snprintf(pattern, sizeof pattern, "%s/*.{c,cpp}", folder);
    if (glob(pattern, GLOB_BRACE, NULL, &sources) != 0) {
        errx(1, "there are no programs in %s", folder);
    }
    const char *server = sy_start_server();
    printf("%-20s %9s %9s %9s %9s %9s %9s %9s\n", "", "native", "qemu", "command", "profiled",
           "HTTP", "qemu /", "ours /");
    printf("%-20s %9s %9s %9s %9s %9s %9s %9s\n", "", "ms", "ms", "ms", "ms", "ms", "ours",
           "native");
    double sums[2] = {0};
    for (size_t index = 0; index < sources.gl_pathc; index++) {
        compare(sources.gl_pathv[index], server, sums);
    }
    printf("%-70s %9.2f %9.2f\n", "geometric mean", exp(sums[0] / (double)sources.gl_pathc),
           exp(sums[1] / (double)sources.gl_pathc));
    globfree(&sources);
    return 0;
}
