/* Finds how much memory and how many processors this process may use: the host's, or its control
 * group's if that is less. The main thread calls this at start-up. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t memory_bytes;
    uint64_t processors; /* a quota is rounded up */
} sy_resources;

sy_resources sy_available_resources(void);
uint64_t sy_default_worker_count(const sy_resources *resources);

/* Lowers the resources to the limits of each control group, of either version, and of its
 * ancestors. The listing is a file like /proc/self/cgroup. */
void sy_resources_lower(sy_resources *resources, const char *listing, const char *mount_point);
