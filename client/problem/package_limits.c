/* Reads a Kattis package's limits, and converts them to the judge's units. */
#include "client/problem/package.h"

#include <inttypes.h>
#include <math.h>

#define INSTRUCTIONS_PER_SECOND 1e9
#define MEBIBYTE (1 << 20)
/* The format leaves these to the judging system. */
enum { DEFAULT_MEMORY_MIB = 256, DEFAULT_OUTPUT_MIB = 8 };

typedef struct {
    const char *key;
    double otherwise; /* 0 leaves the judge's default */
    double unit;
    const char *our_key;
    uint64_t ceiling;
} limit_rule;

static bool read_limit(const sy_package_file *limits, const limit_rule *rule, json_t *ours) {
    double given = rule->otherwise;
    if (!sy_package_number(limits, rule->key, &given)) {
        return false;
    }
    if (given == 0) {
        return json_object_get(limits->values, rule->key) == NULL ||
               SY_PACKAGE_FAULT(limits, "the limit `%s` must be more than 0", rule->key);
    }
    double limit = round(given * rule->unit);
    if (limit > (double)rule->ceiling) {
        limit = (double)rule->ceiling;
        sy_notice("%s: the limit `%s` is lowered from %g to the ceiling of %g (%s %" PRIu64 ")",
                  limits->path, rule->key, given, limit / rule->unit, rule->our_key, rule->ceiling);
    }
    json_object_set_new(ours, rule->our_key, json_integer((json_int_t)limit));
    return true;
}

/* Reads .timelimit, which holds only a number of seconds. */
static bool read_time_file(sy_node *file, sy_package_file *read) {
    sy_bytes text = {0};
    sy_package_file_read(NULL, NULL, read);
    read->path = file->path;
    if (!sy_package_read_text(file, &text)) {
        return false;
    }
    sy_pointers words = sy_package_words(text.bytes);
    json_object_set_new(read->values, "timelimit",
                        json_string_nocheck(words.count == 1 ? words.items[0] : text.bytes));
    return true;
}

/* DOMjudge prefers the `timelimit` of domjudge-problem.ini to .timelimit. */
static bool read_domjudge_time(const sy_package *package, limit_rule rule, json_t *ours) {
    sy_node *own_file = sy_node_child(package->loader->root, SY_TIME_LIMIT_FILE);
    sy_package_file source = package->domjudge;
    rule.key = "timelimit";
    bool reads_own_file = own_file != NULL && json_object_get(source.values, rule.key) == NULL;
    return (!reads_own_file || read_time_file(own_file, &source)) &&
           read_limit(&source, &rule, ours);
}

/* The format derives a missing time limit from the running times of solutions in other languages.
 */
static void note_unapplied_limits(const sy_problem_loader *loader, const sy_package_file *limits) {
    static const char *const factors[] = {"time_multiplier", "time_multipliers", "time_resolution"};
    bool has_time_limit =
        json_object_get(json_object_get(loader->problem, "limits"), "instructions") != NULL ||
        json_object_get(json_object_get(loader->settings, "limits"), "instructions") != NULL;
    for (size_t index = 0; !has_time_limit && index < sizeof factors / sizeof *factors; index++) {
        if (json_object_get(limits->values, factors[index]) != NULL) {
            sy_notice("%s: `%s` is not applied; give a `time_limit`, or the limits that 'stackyard "
                      "problem check' suggests",
                      limits->path, factors[index]);
        }
    }
    if (json_object_get(limits->values, "code") != NULL) {
        sy_notice("%s: the limit `code` is not applied; a source may be 4 MiB", limits->path);
    }
}

bool sy_package_read_limits(const sy_package *package, const sy_package_file *file) {
    static const char *const keys[] = {"time_limit",
                                       "memory",
                                       "output",
                                       "code",
                                       "time_multiplier",
                                       "time_multipliers",
                                       "time_safety_margin",
                                       "time_resolution",
                                       "compilation_time",
                                       "compilation_memory",
                                       "validation_time",
                                       "validation_memory",
                                       "validation_output",
                                       "validation_passes",
                                       NULL};
    const sy_limits *ceilings = &package->loader->ceilings;
    const limit_rule rules[] = {
        {"time_limit", 0, INSTRUCTIONS_PER_SECOND, "instructions", ceilings->instructions},
        {"memory", DEFAULT_MEMORY_MIB, MEBIBYTE, "heap_bytes", ceilings->heap_bytes},
        {"output", DEFAULT_OUTPUT_MIB, MEBIBYTE, "output_bytes", ceilings->output_bytes},
    };
    sy_package_file limits;
    json_t *ours = json_object_get(package->loader->problem, "limits");
    /* Solutions to contest problems count on a stack as large as their memory. */
    json_object_set_new(ours, "call_depth", json_integer((json_int_t)ceilings->call_depth));
    bool read = sy_package_map(file, "limits", keys, &limits);
    if (read && json_object_get(limits.values, rules[0].key) == NULL) {
        read = read_domjudge_time(package, rules[0], ours);
    }
    package->loader->has_default_output =
        json_object_get(limits.values, "output") == NULL &&
        json_object_get(json_object_get(package->loader->settings, "limits"), "output_bytes") ==
            NULL;
    for (size_t index = 0; read && index < sizeof rules / sizeof *rules; index++) {
        read = read_limit(&limits, &rules[index], ours);
    }
    note_unapplied_limits(package->loader, &limits);
    return read;
}
