/* The control groups are read here because libuv 1.44 ignores processor quotas, and finds a memory
 * limit only at the root of a version 1 hierarchy. */
#include "server/app/resources.h"

#include "protocol/base/buffer.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <uv.h>

enum { MAXIMUM_DEFAULT_WORKERS = 66 };

/* Returns the file's first or second number, or 0 if there is none or it is "max" or -1. */
static uint64_t read_limit(const char *folder, const char *name, bool is_second) {
    char path[2 * PATH_MAX];
    char line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return 0;
    }
    bool has_line = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    const char *word = line + (is_second ? strcspn(line, " ") : 0);
    return has_line && word[0] != '-' ? strtoull(word, NULL, 10) : 0;
}

static void lower_memory(sy_resources *resources, uint64_t bytes) {
    if (bytes != 0) {
        resources->memory_bytes = MIN(resources->memory_bytes, bytes);
    }
}

static void lower_processors(sy_resources *resources, uint64_t quota, uint64_t period) {
    if (quota != 0 && period != 0) {
        resources->processors = MIN(resources->processors, howmany(quota, period));
    }
}

static void lower_to_group(sy_resources *resources, const char *folder) {
    lower_memory(resources, read_limit(folder, "memory.max", false));
    lower_memory(resources, read_limit(folder, "memory.limit_in_bytes", false));
    lower_processors(resources, read_limit(folder, "cpu.max", false),
                     read_limit(folder, "cpu.max", true));
    lower_processors(resources, read_limit(folder, "cpu.cfs_quota_us", false),
                     read_limit(folder, "cpu.cfs_period_us", false));
}

/* A line is NUMBER:CONTROLLERS:GROUP. Version 1 mounts each hierarchy under its controllers' names,
 * and version 2 has none. In a container, the group may be mounted as its own furthest ancestor. */
static void lower_to_line(sy_resources *resources, sy_bytes line, const char *mount_point) {
    sy_take_until(&line, ':');
    sy_bytes controllers = sy_take_until(&line, ':');
    sy_bytes group = sy_take_until(&line, '\n');
    for (size_t length = 0; length <= group.length; length++) {
        if (length == group.length || group.bytes[length] == '/') {
            char folder[PATH_MAX];
            snprintf(folder, sizeof folder, "%s/%.*s%.*s", mount_point, (int)controllers.length,
                     controllers.bytes, (int)length, group.bytes);
            lower_to_group(resources, folder);
        }
    }
}

void sy_resources_lower(sy_resources *resources, const char *listing, const char *mount_point) {
    FILE *file = fopen(listing, "re");
    if (file == NULL) {
        return;
    }
    for (char line[PATH_MAX]; fgets(line, sizeof line, file) != NULL;) {
        lower_to_line(resources, sy_bytes_of(line), mount_point);
    }
    fclose(file);
}

sy_resources sy_available_resources(void) {
    sy_resources resources = {uv_get_total_memory(), uv_available_parallelism()};
    sy_resources_lower(&resources, "/proc/self/cgroup", "/sys/fs/cgroup");
    return resources;
}

uint64_t sy_default_worker_count(const sy_resources *resources) {
    return MIN(2 * resources->processors + 2, MAXIMUM_DEFAULT_WORKERS);
}
