/* The counters in a reply, listed once for its JSON writer, its JSON reader and its frame. */
#pragma once

/* The key under "stats", and the member of sy_run_reply. */
#define SY_STATS_FIELDS(X)                           \
    X(instructions, result.stats.instructions)       \
    X(cost_model, cost_model)                        \
    X(peak_heap_bytes, result.stats.peak_heap_bytes) \
    X(max_call_depth, result.stats.max_call_depth)   \
    X(compile_us, compile_us)                        \
    X(run_us, result.stats.run_us)                   \
    X(queue_us, queue_us)

/* Members of sy_gc_report, whose names are also their keys. */
#define SY_GC_FIELDS(X)  \
    X(minor_collections) \
    X(major_collections) \
    X(allocated_bytes)   \
    X(allocated_objects) \
    X(freed_bytes)       \
    X(freed_objects)     \
    X(promoted_objects)  \
    X(live_bytes)        \
    X(total_pause_us)    \
    X(max_pause_us)

/* Members of sy_gc_event, likewise. */
#define SY_GC_EVENT_FIELDS(X) \
    X(instruction)            \
    X(young_bytes_before)     \
    X(old_bytes_before)       \
    X(young_bytes_after)      \
    X(old_bytes_after)        \
    X(freed_objects)          \
    X(promoted_objects)       \
    X(pause_us)
