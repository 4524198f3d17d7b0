#include "server/app/options.h"

#include "protocol/base/quantity.h"
#include "server/base/log.h"
#include "server/store/database.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef enum { TEXT, NUMBER, SIZE, SWITCH, LIST } option_kind;

typedef struct {
    const char *name;
    const char *placeholder;
    option_kind kind;
    size_t offset;
    uint64_t minimum;
    uint64_t maximum;
    const char *preset; /* as it would be typed; NULL if the help explains it */
    const char *help;
} option_entry;

#define AT(member) offsetof(sy_server_options, member)
#define MEBIBYTE ((uint64_t)1 << 20)
#define TEBIBYTE ((uint64_t)1 << 40)
#define DAY_MS 86400000
#define PREFIX "STACKYARD_"
#define NAME_BYTES 64
/* Every JSON reader holds whole numbers exactly up to here. */
#define LARGEST_COUNT ((uint64_t)1 << 53)

static const option_entry entries[] = {
    {"listen", "ADDRESS", TEXT, AT(listen), 0, 0, "127.0.0.1:8080",
     "HOST:PORT, [IPv6]:PORT or unix:PATH; port 0 takes a free one"},
    {"data-dir", "DIR", TEXT, AT(data_directory), 0, 0, NULL,
     "where state is kept (default: stackyard in the XDG state directory)"},
    {"workers", "N", NUMBER, AT(workers), 1, 1024, NULL,
     "sandboxed processes (default: 2 for each processor, plus 2)"},
    {"max-instructions", "N", NUMBER, AT(ceilings.instructions), 1, LARGEST_COUNT, "20000000000",
     "ceiling of limits.instructions"},
    {"max-heap-bytes", "SIZE", SIZE, AT(ceilings.heap_bytes), 1, TEBIBYTE, "512MiB",
     "ceiling of limits.heap_bytes"},
    {"max-call-depth", "N", NUMBER, AT(ceilings.call_depth), 1, LARGEST_COUNT, "1000000",
     "ceiling of limits.call_depth"},
    {"max-output-bytes", "SIZE", SIZE, AT(ceilings.output_bytes), 1, 1024 * MEBIBYTE, "16MiB",
     "ceiling of limits.output_bytes"},
    {"max-time-ms", "MS", NUMBER, AT(ceilings.time_ms), 1, DAY_MS, "120000",
     "ceiling of limits.time_ms"},
    {"max-open-instructions", "N", NUMBER, AT(open_instructions), 1, LARGEST_COUNT, "2000000000",
     "ceiling of limits.instructions without a token"},
    {"max-open-heap-bytes", "SIZE", SIZE, AT(open_heap_bytes), 1, TEBIBYTE, "128MiB",
     "ceiling of limits.heap_bytes without a token"},
    {"memory-budget", "SIZE", SIZE, AT(memory_budget), 16 * MEBIBYTE, 64 * TEBIBYTE, NULL,
     "for uploads, jobs and replies (default: half of the host or control group)"},
    {"queue-limit", "N", NUMBER, AT(queue_limit), 1, 100000000, "20000",
     "jobs waiting or running; one caller may hold three quarters"},
    {"client-timeout-ms", "MS", NUMBER, AT(client_timeout_ms), 1, DAY_MS, "10000",
     "time for a request's head, or for 64 KiB of a body or reply"},
    {"idle-timeout-ms", "MS", NUMBER, AT(idle_timeout_ms), 1, DAY_MS, "75000",
     "time that a connection is kept between requests"},
    {"watchdog-ms", "MS", NUMBER, AT(watchdog_ms), 200, DAY_MS, "10000",
     "silence after which a busy worker is killed"},
    {"drain-ms", "MS", NUMBER, AT(drain_ms), 0, DAY_MS, "3000",
     "time that requests get to finish when the server is told to stop"},
    {"log-rate", "N", NUMBER, AT(log_rate), 0, LARGEST_COUNT, "100",
     "requests logged each second, and as many failed ones; 0 logs none"},
    {"allow-origin", "ORIGIN,...", LIST, AT(allowed_origins), 0, 0, NULL,
     "sites whose pages may call the API, such as https://example.org, or *"},
    {"allow-host", "NAME,...", LIST, AT(allowed_hosts), 0, 0, NULL,
     "host names to answer to, besides localhost (default: any, unless on loopback)"},
    {"trusted-proxy", "ADDRESS,...", LIST, AT(trusted_proxies), 0, 0, NULL,
     "addresses, networks or unix, whose X-Forwarded-For is believed"},
    {"database", "URL", TEXT, AT(database), 0, 0, NULL,
     "postgres://..., which servers can share (default: SQLite in the data directory)"},
    {"require-token", "", SWITCH, AT(requires_token), 0, 0, NULL,
     "close the open routes to callers without a token"},
    {"student-rate", "N", NUMBER, AT(student_rate), 1, 60000000, "120",
     "jobs and submissions a minute from each student"},
    {"staff-rate", "N", NUMBER, AT(staff_rate), 1, 60000000, "6000",
     "the same for each instructor, and the admin"},
    {"student-storage", "SIZE", SIZE, AT(student_storage), 1, 1024 * TEBIBYTE, "256MiB",
     "each student's stored submissions, and apart from that their jobs"},
    {"staff-storage", "SIZE", SIZE, AT(staff_storage), 1, 1024 * TEBIBYTE, "4GiB",
     "the same for each instructor, and the admin"},
    {"job-expiry-seconds", "N", NUMBER, AT(job_expiry_seconds), 1, 4000000000, "604800",
     "time that a stored job is kept after it ends"},
    {"lease-ms", "MS", NUMBER, AT(lease_ms), 500, DAY_MS, "10000",
     "silence after which a server's stored work passes to another"},
    {"private", "", SWITCH, AT(is_private), 0, 0, NULL,
     "serve one trusted user on a Unix socket, with the full ceilings"},
    {"problem", "FILE", TEXT, AT(problem), 0, 0, NULL,
     "with --private, judge every submission on the problem in this JSON file"},
};

enum { ENTRY_COUNT = sizeof entries / sizeof *entries, HELP = ENTRY_COUNT, VERSION };

/* ---- Values ---- */

/* The origin is how the user spelled the option, for the message. */
static bool set(const option_entry *entry, const char *origin, const char *text,
                sy_server_options *options) {
    void *member = (char *)options + entry->offset;
    if (entry->kind == TEXT) {
        *(const char **)member = text;
        return text[0] != '\0' || sy_complain("%s cannot be empty", origin);
    }
    if (entry->kind == LIST) {
        sy_buffer_format(member, ",%s", text);
        return sy_buffer_string(member) != NULL || sy_complain("out of memory");
    }
    if (entry->kind == SWITCH) {
        bool *is_on = member;
        *is_on = strcmp(text, "1") == 0 || strcasecmp(text, "true") == 0;
        return *is_on || strcmp(text, "0") == 0 || strcasecmp(text, "false") == 0 ||
               sy_complain("%s takes true, false, 1 or 0, not '%s'", origin, text);
    }
    uint64_t *value = member;
    if (!sy_quantity_read(text, value) || *value < entry->minimum || *value > entry->maximum) {
        return sy_complain("%s takes a whole number from %" PRIu64 " to %" PRIu64
                           " (%s may follow), not '%s'",
                           origin, entry->minimum, entry->maximum,
                           entry->kind == SIZE ? "KiB, MiB or GiB" : "k, M or G", text);
    }
    return true;
}

static void name_variable(const option_entry *entry, char name[NAME_BYTES]) {
    snprintf(name, NAME_BYTES, PREFIX "%s", entry->name);
    for (char *letter = name; *letter != '\0'; letter++) {
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
    }
}

/* A misspelt STACKYARD_REQUIRE_TOKEN would leave the server open without a word. It is no error,
 * since Kubernetes sets such variables for a service of our name. */
static void point_out_unknown_variables(void) {
    for (char **variable = environ; *variable != NULL; variable++) {
        sy_bytes given = {*variable, strcspn(*variable, "=")};
        bool is_known = strncmp(*variable, PREFIX, strlen(PREFIX)) != 0 ||
                        sy_bytes_equal(given, PREFIX "TOKEN"); /* the command line's */
        for (size_t index = 0; index < ENTRY_COUNT && !is_known; index++) {
            char name[NAME_BYTES];
            name_variable(&entries[index], name);
            is_known = sy_bytes_equal(given, name);
        }
        if (!is_known) {
            sy_complain("%.*s is not an option, and is ignored", (int)given.length, given.bytes);
        }
    }
}

/* A flag wins over the environment, and that over the preset. An empty variable counts as unset. */
static bool settle(const option_entry *entry, const char *flag_text, sy_server_options *options) {
    char origin[NAME_BYTES];
    if (flag_text != NULL) {
        snprintf(origin, sizeof origin, "--%s", entry->name);
        return set(entry, origin, flag_text, options);
    }
    name_variable(entry, origin);
    const char *text = getenv(origin);
    if (text == NULL || text[0] == '\0') {
        text = entry->preset;
    }
    return text == NULL || set(entry, origin, text, options);
}

/* ---- The command line ---- */

static void print_help(void) {
    puts("Usage: stackyardd [OPTION]... [COMMAND]\n"
         "Runs assembly, bytecode and Lox programs posted over HTTP, counted and sandboxed.\n");
    for (size_t index = 0; index < ENTRY_COUNT; index++) {
        const option_entry *entry = &entries[index];
        printf("  --%s %s\n      %s", entry->name, entry->placeholder, entry->help);
        if (entry->preset != NULL) {
            printf(" (default: %s)", entry->preset);
        }
        putchar('\n');
    }
    puts("  --help\n  --version\n\n"
         "In place of serving, and safe beside a live server:\n"
         "  backup FILE\n      copy the course into a new SQLite file\n"
         "  restore FILE\n      copy a backup, or a stackyard.db, into a store that has no course\n"
         "  reset-admin-token\n      replace the admin's token, and write it to the data "
         "directory\n\n"
         "A SIZE is in bytes, or ends with KiB, MiB or GiB. Each option can also be set in the\n"
         "environment: --data-dir as STACKYARD_DATA_DIR, and so on.");
}

static bool read_command(int count, char **words, sy_server_options *options) {
    static const char *const names[] = {[SY_BACK_UP] = "backup",
                                        [SY_RESTORE] = "restore",
                                        [SY_RESET_ADMIN_TOKEN] = "reset-admin-token"};
    int used = 0;
    for (unsigned command = SY_BACK_UP; count > 0 && command <= SY_RESET_ADMIN_TOKEN; command++) {
        if (strcmp(words[0], names[command]) == 0) {
            options->command = command;
            options->file = words[1];
            used = command == SY_RESET_ADMIN_TOKEN ? 1 : 2;
        }
    }
    if (count < used) {
        return sy_complain("%s needs a FILE", words[0]);
    }
    return count == used ||
           sy_complain("unexpected argument '%s'; --help lists the options", words[used]);
}

static bool check_store(const sy_server_options *options) {
    if (options->database != NULL && !sy_address_is_postgres(options->database)) {
        return sy_complain("--database takes a URL that starts with postgres:// or postgresql://");
    }
    if (options->file != NULL && sy_address_is_postgres(options->file)) {
        return sy_complain("FILE is a SQLite file; give PostgreSQL's URL as --database");
    }
    return true;
}

sy_options_outcome sy_server_options_read(int count, char **arguments, sy_server_options *options) {
    struct option known[ENTRY_COUNT + 3] = {
        [HELP] = {"help", no_argument, NULL, HELP},
        [VERSION] = {"version", no_argument, NULL, VERSION},
    };
    for (int index = 0; index < ENTRY_COUNT; index++) {
        int argument = entries[index].kind == SWITCH ? optional_argument : required_argument;
        known[index] = (struct option){entries[index].name, argument, NULL, index};
    }
    *options = (sy_server_options){0};
    const char *given[ENTRY_COUNT] = {0};
    for (int found = 0; (found = getopt_long(count, arguments, "h", known, NULL)) != -1;) {
        if (found == HELP || found == 'h') {
            print_help();
            return SY_OPTIONS_ANSWERED;
        }
        if (found == VERSION) {
            puts("stackyardd " SY_VERSION);
            return SY_OPTIONS_ANSWERED;
        }
        if (found >= ENTRY_COUNT) { /* getopt_long has said what is wrong. */
            sy_complain("--help lists the options");
            return SY_OPTIONS_WRONG;
        }
        /* A list's flag may be repeated, and adds to what the one before it gave. */
        if (entries[found].kind == LIST && given[found] != NULL &&
            !settle(&entries[found], given[found], options)) {
            return SY_OPTIONS_WRONG;
        }
        given[found] = optarg != NULL ? optarg : "true";
    }
    if (!read_command(count - optind, arguments + optind, options)) {
        return SY_OPTIONS_WRONG;
    }
    for (size_t index = 0; index < ENTRY_COUNT; index++) {
        if (!settle(&entries[index], given[index], options)) {
            return SY_OPTIONS_WRONG;
        }
    }
    if (options->is_private && strncmp(options->listen, "unix:", strlen("unix:")) != 0) {
        sy_complain("--private lifts the limits on callers, so it needs --listen unix:PATH");
        return SY_OPTIONS_WRONG;
    }
    if (options->problem != NULL && !options->is_private) {
        sy_complain("--problem shows its tests to every caller, so it needs --private");
        return SY_OPTIONS_WRONG;
    }
    if (!options->is_private) {
        point_out_unknown_variables();
    }
    return check_store(options) ? SY_OPTIONS_SERVE : SY_OPTIONS_WRONG;
}

void sy_server_options_free(sy_server_options *options) {
    sy_buffer_free(&options->allowed_origins);
    sy_buffer_free(&options->allowed_hosts);
    sy_buffer_free(&options->trusted_proxies);
}
