/* The worst time for each charged instruction, against the aim that the default limits set: 30 s
 * for 10^9 instructions. An argument keeps only the rows whose names hold it. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/worker/allocator.h"
#include "tests/bench/costs.h"
#include "tests/support/expect.h"
#include "vm/stack/bytecode/builtin_table.h"
#include "vm/stack/bytecode/opcodes.h"
#include "vm/support/clock.h"

enum {
    LOX_OPERANDS = SY_COUNT_OF(sy_cost_operands),
    OPERAND_COUNT = LOX_OPERANDS + SY_COUNT_OF(sy_cost_ints),
    UNROLLED = 8,
    FINALISTS = 3,
    /* CPU time. A run goes on to its next poll, so even a heat takes 250,000 instructions. */
    HEAT_NANOSECONDS = 0,
    FINAL_NANOSECONDS = 15000000,
    SCENE_NANOSECONDS = 500000000,
};

typedef struct {
    double nanoseconds;
    char label[160];
    char source[1024];
} trial;

static trial worst;
static uint64_t deadline;
static sy_status last_status;

static bool is_before_deadline(void *context) {
    (void)context;
    return sy_cpu_nanoseconds() < deadline;
}

/* For each instruction. 0 if the program was not still running, so it cannot reach the time limit.
 */
static double time_entry(sy_session *session, sy_language language, const char *source,
                         uint64_t nanoseconds) {
    sy_module *module = sy_test_compile(language, source);
    sy_result result;
    uint64_t start = sy_cpu_nanoseconds();
    deadline = start + nanoseconds;
    sy_session_run(session, module, &result);
    double each = (double)(sy_cpu_nanoseconds() - start) / (double)result.stats.instructions;
    last_status = result.status;
    sy_result_free(&result);
    return last_status == SY_CANCELLED ? each : 0;
}

static void set_up(sy_session *session, sy_language language, const char *source) {
    time_entry(session, language, source, INT64_MAX);
    if (last_status != SY_OK) {
        errx(1, "%s: %s", sy_status_name(last_status), source);
    }
}

static sy_session *start_session(void) {
    sy_options options = sy_default_options();
    options.limits.instructions = SY_UNLIMITED;
    options.host.poll = is_before_deadline;
    sy_session *session = sy_session_create(&options);
    set_up(session, SY_LANGUAGE_LOX, sy_cost_helpers);
    return session;
}

static double allowance(void) {
    sy_limits limits = sy_default_options().limits;
    return (double)limits.time_ms * 1e6 / (double)limits.instructions;
}

static void report(const char *name, const char *input, double nanoseconds) {
    printf("%6.1f ns  %-36s %s\n", nanoseconds, name, input);
    fflush(stdout);
    if (nanoseconds > worst.nanoseconds) {
        worst.nanoseconds = nanoseconds;
        snprintf(worst.label, sizeof worst.label, "%s %s", name, input);
    }
}

/* ---- Single operations, on every combination of operands ---- */

static sy_session *make_operands(void) {
    sy_session *session = start_session();
    for (size_t index = 0; index < (size_t)OPERAND_COUNT * 2; index++) {
        size_t number = index / 2;
        char side = index % 2 == 0 ? 'a' : 'b';
        if (number < LOX_OPERANDS) {
            set_up(session, SY_LANGUAGE_LOX,
                   sy_test_format("var %c%zu = %s;", side, number, sy_cost_operands[number]));
        } else {
            set_up(session, SY_LANGUAGE_ASSEMBLY,
                   sy_test_format("ICONST %s\nSTORE %c%zu", sy_cost_ints[number - LOX_OPERANDS],
                                  side, number));
        }
    }
    return session;
}

typedef struct {
    const char *code;
    int pops;
    int pushes;
} operation;

/* Chained, each result is the next first operand, which spreads the time over the least count. */
static trial make_trial(operation tried, size_t combination, bool chained) {
    trial made = {0};
    FILE *source = fmemopen(made.source, sizeof made.source, "w");
    FILE *label = fmemopen(made.label, sizeof made.label, "w");
    fputs("more:\n", source);
    for (int turn = 0; turn < UNROLLED; turn++) {
        size_t rest = combination;
        for (int index = 0; index < tried.pops; index++, rest /= OPERAND_COUNT) {
            size_t number = rest % OPERAND_COUNT;
            if (turn == 0) {
                fprintf(label, "%s%s%s", index > 0 ? "; " : "", number < LOX_OPERANDS ? "" : "int ",
                        number < LOX_OPERANDS ? sy_cost_operands[number]
                                              : sy_cost_ints[number - LOX_OPERANDS]);
            }
            if (!chained || turn == 0 || index > 0) {
                fprintf(source, "LOAD %c%zu\n", index == 0 ? 'a' : 'b', number);
            }
        }
        fprintf(source, "%s\n", tried.code);
        for (int index = chained && turn + 1 < UNROLLED; index < tried.pushes; index++) {
            fputs("POP\n", source);
        }
    }
    fputs("JUMP more\n", source);
    fputs(chained ? " (chained)" : "", label);
    fclose(source);
    fclose(label);
    return made;
}

/* A third operand is a count or a position, and a shuffle does not look at its operands. */
static bool is_worth_trying(operation tried, size_t combination) {
    size_t third = combination / OPERAND_COUNT / OPERAND_COUNT;
    return tried.pushes > 1 ? combination == 0 : third < 2 || third == OPERAND_COUNT - 2;
}

static void try_operation(const char *name, operation tried) {
    sy_session *session = make_operands();
    trial finalists[FINALISTS] = {0};
    size_t combinations = 1;
    for (int index = 0; index < tried.pops; index++) {
        combinations *= OPERAND_COUNT;
    }
    for (size_t index = 0; index < combinations * 2; index++) {
        bool chained = index % 2 == 1;
        if (is_worth_trying(tried, index / 2) &&
            (!chained || (tried.pops > 0 && tried.pushes > 0))) {
            trial next = make_trial(tried, index / 2, chained);
            next.nanoseconds =
                time_entry(session, SY_LANGUAGE_ASSEMBLY, next.source, HEAT_NANOSECONDS);
            for (size_t place = 0; place < FINALISTS; place++) {
                if (next.nanoseconds > finalists[place].nanoseconds) {
                    trial displaced = finalists[place];
                    finalists[place] = next;
                    next = displaced;
                }
            }
        }
    }
    sy_session_free(session);
    session = make_operands(); /* without the heats' modules, which are roots */
    trial slowest = {.label = "(the slowest end by another limit)"};
    for (trial *next = finalists; next < finalists + FINALISTS && next->nanoseconds > 0; next++) {
        double first = time_entry(session, SY_LANGUAGE_ASSEMBLY, next->source, FINAL_NANOSECONDS);
        /* A slow one gets longer, in which it may meet the output limit. */
        double second = time_entry(session, SY_LANGUAGE_ASSEMBLY, next->source,
                                   first > allowance() ? SCENE_NANOSECONDS : FINAL_NANOSECONDS);
        next->nanoseconds = SY_MIN(first, second);
        slowest = next->nanoseconds > slowest.nanoseconds ? *next : slowest;
    }
    sy_session_free(session);
    report(name, slowest.label, slowest.nanoseconds);
}

static void try_opcodes(const char *wanted) {
    for (size_t opcode = 0; opcode < SY_COUNT_OF(sy_opcodes); opcode++) {
        const sy_opcode_info *info = &sy_opcodes[opcode];
        bool ends_or_needs_a_class =
            opcode == SY_OP_HALT || opcode == SY_OP_RET || opcode == SY_OP_INHERIT;
        if (info->mnemonic != NULL && info->operand == SY_OPERAND_NONE && !ends_or_needs_a_class &&
            strstr(info->mnemonic, wanted) != NULL) {
            try_operation(info->mnemonic, (operation){info->mnemonic, info->pops, info->pushes});
        }
    }
}

/* Those that fill or empty their operand have scenes instead. */
static void try_builtins(const char *wanted) {
    for (sy_builtin builtin = 0; builtin < SY_BUILTIN_COUNT; builtin++) {
        const sy_builtin_info *info = &sy_builtins[builtin];
        if (builtin == SY_BUILTIN_push || builtin == SY_BUILTIN_pop || builtin == SY_BUILTIN_exit ||
            (builtin >= SY_BUILTIN_heap_push && builtin <= SY_BUILTIN_remove_at)) {
            continue;
        }
        for (int count = info->fewest_arguments; count <= info->most_arguments; count++) {
            char code[64];
            snprintf(code, sizeof code, "CALL_BUILTIN %s %d", info->name, count);
            if (strstr(code, wanted) != NULL) {
                try_operation(code + strlen("CALL_BUILTIN "), (operation){code, count, 1});
            }
        }
    }
}

/* ---- Whole programs ---- */

static void write_repeated_lines(FILE *file, const char *source) {
    for (const char *line = source; *line != '\0'; line += strspn(line, "\n")) {
        char *text;
        size_t count = strtoul(line, &text, 10);
        size_t length = strcspn(text, "\n");
        for (size_t number = 0; number < SY_MAX(count, (size_t)1); number++) {
            for (const char *at = text; at < text + length; at++) {
                if (*at == '#') {
                    fprintf(file, "%zu", number);
                } else if (*at == '@') {
                    fprintf(file, "%zu", (number * 20021 + 1) % count);
                } else {
                    fputc(*at == '/' ? '\n' : *at, file);
                }
            }
            fputc('\n', file);
        }
        line = text + length;
    }
}

static double time_scene(const sy_cost_scene *scene, uint64_t nanoseconds) {
    sy_session *session = start_session();
    double each;
    if (scene->setup != NULL) {
        set_up(session, SY_LANGUAGE_LOX, scene->setup);
        each = time_entry(session, SY_LANGUAGE_LOX, scene->loop, nanoseconds);
    } else {
        char *source;
        size_t length;
        FILE *file = open_memstream(&source, &length);
        write_repeated_lines(file, scene->loop);
        fclose(file);
        each = time_entry(session, SY_LANGUAGE_ASSEMBLY, source, nanoseconds);
        free(source);
    }
    sy_session_free(session);
    return each;
}

/* A slow scene gets longer, in which the collector may end it. */
static void try_scene(const sy_cost_scene *scene) {
    double each = time_scene(scene, SCENE_NANOSECONDS);
    if (each > allowance()) {
        each = time_scene(scene, 20 * (uint64_t)SCENE_NANOSECONDS);
    }
    if (last_status != SY_CANCELLED && last_status != SY_HEAP_LIMIT) {
        errx(1, "%s: %s", scene->name, sy_status_name(last_status));
    }
    report(scene->name, last_status == SY_HEAP_LIMIT ? "(ends with heap_limit)" : "", each);
}

int main(int count, char **arguments) {
    const char *wanted = count > 1 ? arguments[1] : "";
    sy_keep_freed_memory();
    try_opcodes(wanted);
    try_builtins(wanted);
    for (size_t index = 0; index < SY_COUNT_OF(sy_cost_scenes); index++) {
        if (strstr(sy_test_format("scene %s", sy_cost_scenes[index].name), wanted) != NULL) {
            try_scene(&sy_cost_scenes[index]);
        }
    }
    printf("\nworst: %.1f ns (%s); the aim is %.0f ns\n", worst.nanoseconds, worst.label,
           allowance());
    return 0;
}
