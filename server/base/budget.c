#include "server/base/budget.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <uv.h>

/* The rest of the first line that starts with the prefix. */
static bool read_line(const char *path, const char *prefix, char rest[PATH_MAX]) {
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return false;
    }
    char line[PATH_MAX];
    bool found = false;
    while (!found && fgets(line, sizeof line, file) != NULL) {
        found = strncmp(line, prefix, strlen(prefix)) == 0;
    }
    fclose(file);
    if (found) {
        line[strcspn(line, "\n")] = '\0';
        snprintf(rest, PATH_MAX, "%s", line + strlen(prefix));
    }
    return found;
}

uint64_t sy_control_group_memory(const char *mount_point, const char *group) {
    uint64_t lowest = UINT64_MAX;
    for (int length = (int)strlen(group); length >= 0; length--) {
        if (group[length] != '/' && group[length] != '\0') {
            continue;
        }
        char path[PATH_MAX];
        char limit[PATH_MAX];
        snprintf(path, sizeof path, "%s%.*s/memory.max", mount_point, length, group);
        if (read_line(path, "", limit) && strcmp(limit, "max") != 0) {
            lowest = MIN(lowest, strtoull(limit, NULL, 10));
        }
    }
    return lowest;
}

uint64_t sy_available_memory(void) {
    uint64_t memory = uv_get_total_memory();
    uint64_t constrained = uv_get_constrained_memory();
    if (constrained != 0) {
        memory = MIN(memory, constrained);
    }
    /* Before 1.45, libuv knows only version 1 of control groups. */
    char group[PATH_MAX];
    if (read_line("/proc/self/cgroup", "0::", group)) {
        memory = MIN(memory, sy_control_group_memory("/sys/fs/cgroup", group));
    }
    return memory;
}
