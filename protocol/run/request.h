/* Requests to run or compile a program, and their JSON form. */
#ifndef SY_PROTOCOL_RUN_REQUEST_H
#define SY_PROTOCOL_RUN_REQUEST_H

#include "protocol/json/reader.h"
#include "vm/stackyard.h"

#define SY_MAXIMUM_BODY_BYTES ((size_t)32 << 20)

#define SY_DEFAULT_TRACE_STEPS 1000

/* Each member of sy_limits, whose name is also its key in JSON. */
#define SY_LIMITS(X) X(instructions) X(heap_bytes) X(call_depth) X(output_bytes) X(time_ms)

typedef struct {
    sy_language language;
    sy_bytes source; /* for bytecode, the module's own bytes */
} sy_program;

/* How to run a program once. */
typedef struct {
    sy_bytes input;
    sy_limits limits;
    sy_gc_options gc;
    uint64_t seed; /* at most INT64_MAX */
    bool progress; /* a stream also reports the count as it grows */
    bool profile;
    struct {
        uint64_t from;
        uint64_t steps; /* 0 for no trace */
    } trace;
} sy_run_settings;

typedef struct {
    sy_program program;
    sy_run_settings settings;
} sy_run_request;

static inline bool sy_same_program(const sy_program *left, const sy_program *right) {
    return left->language == right->language && sy_bytes_same(left->source, right->source);
}

const char *sy_language_name(sy_language language);

/* Each appends a request body. A limit of SY_UNLIMITED, and a young_bytes or promote_age of 0, are
 * left out, so that the server's default applies. Source or input that is not UTF-8 is sent as
 * source_base64 or stdin_base64. */
void sy_run_request_write_json(sy_buffer *out, const sy_run_request *request);
void sy_compile_request_write_json(sy_buffer *out, const sy_program *program);

/* Members of an open object. */
void sy_program_write_json(sy_buffer *out, const sy_program *program);
void sy_limits_write_json(sy_buffer *out, const char *name, const sy_limits *limits);

/* Lowers each limit to its ceiling. */
void sy_limits_lower(sy_limits *limits, const sy_limits *ceilings);
/* The library's default limits, each lowered to its ceiling, and its collector settings. */
sy_run_settings sy_default_run_settings(const sy_limits *ceilings);
/* The CPU time that a run really gets. The default must not end a run that the default instruction
 * limit would let finish, yet no count shows a wait for main memory, a slow host, or profiling. So
 * for such runs it gives way to the ceiling, which the caller could have asked for anyway. */
uint64_t sy_allowed_time_ms(const sy_run_settings *settings, uint64_t ceiling);

/* Each validates a whole request body. What it fills in borrows from the document. */
bool sy_run_request_read(const sy_fields *body, const sy_limits *ceilings, sy_run_request *request);
bool sy_compile_request_read(const sy_fields *body, sy_program *program);

/* The parts, for requests that share them. Limits that are not given stay as they are. */
#define SY_PROGRAM_FIELDS "language", "source", "source_base64"
bool sy_program_read(const sy_fields *fields, sy_program *program);
bool sy_limits_read(const sy_fields *fields, const sy_limits *ceilings, sy_limits *limits);

#endif
