#include "server/pool/time_limit.h"

#include <sys/param.h>

uint64_t sy_allowed_time_ms(const sy_run_settings *settings, sy_language language,
                            uint64_t ceiling) {
    const sy_language_info *info = sy_language_describe(language);
    const sy_limits *limits = &settings->limits;
    if (limits->time_ms != info->default_limits.time_ms) {
        return limits->time_ms;
    }
    uint64_t wanted = limits->instructions / 1000000 * info->backstop_ns_per_instruction;
    if (settings->profile || (info->backstop_ns_per_instruction == 0 &&
                              limits->instructions <= info->default_limits.instructions)) {
        wanted = ceiling;
    }
    return MAX(limits->time_ms, MIN(wanted, ceiling));
}
