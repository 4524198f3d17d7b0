/* The server is the child of a keeper process, which holds the far end of a pipe from this one.
 * When that pipe closes, for whatever reason, the keeper stops the server and cleans up. */
#include "client/grading/private_server.h"

#include "client/support/files.h"
#include "client/support/lasting.h"
#include "protocol/json/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define SERVER_NAME "stackyardd"
#define FOLDER_PATTERN "/stackyard-XXXXXX"
#define SOCKET_NAME "/socket"
enum { START_MILLISECONDS = 600000, STOP_SECONDS = 10, MAXIMUM_LOG_BYTES = 1 << 16 };

typedef struct {
    const char *folder;
    sy_pointers command;
    sy_pointers environment;
    int lifeline[2];
    int announcement[2];
    int log;
    int problem;
} launch;

static bool complain_of_starting(void) {
    return SY_COMPLAIN(EX_UNAVAILABLE, "cannot start " SERVER_NAME ": %s", strerror(errno));
}

/* ---- What to start ---- */

static char *find_server(void) {
    char own[PATH_MAX];
    if (realpath("/proc/self/exe", own) != NULL) {
        char *beside = sy_lasting_format("%.*s" SERVER_NAME, (int)(sy_base_name(own) - own), own);
        if (access(beside, X_OK) == 0) {
            return beside;
        }
    }
    return SERVER_NAME;
}

static char *ceiling_option(const char *key, uint64_t ceiling) {
    char *option = sy_lasting_format("--max-%s=%" PRIu64, key, ceiling);
    for (char *underscore = option; (underscore = strchr(underscore, '_')) != NULL;) {
        *underscore = '-';
    }
    return option;
}

static void describe_server(launch *plan, const char *address, const sy_limits *ceilings) {
    sy_pointers_add(&plan->command, find_server());
    sy_pointers_add(&plan->command, "--private");
    sy_pointers_add(&plan->command, "--drain-ms=0");
    sy_pointers_add(&plan->command, "--problem=/proc/self/fd/0");
    sy_pointers_add(&plan->command, sy_lasting_format("--listen=%s", address));
    sy_pointers_add(&plan->command, sy_lasting_format("--data-dir=%s", plan->folder));
#define ADD_CEILING(key) sy_pointers_add(&plan->command, ceiling_option(#key, ceilings->key));
    SY_LIMITS(ADD_CEILING)
    sy_pointers_add(&plan->command, NULL);

    /* Settings meant for the user's real server, such as its database, must not reach this one. */
    for (char **variable = environ; *variable != NULL; variable++) {
        if (strncmp(*variable, "STACKYARD_", strlen("STACKYARD_")) != 0) {
            sy_pointers_add(&plan->environment, *variable);
        }
    }
    sy_pointers_add(&plan->environment, NULL);
}

/* In a file that has no name, so that secret tests are never on a disk. */
static bool write_problem(launch *plan, const sy_judge_problem *problem) {
    sy_buffer text = {0};
    sy_json_open(&text, NULL, '{');
    sy_judge_problem_write_json(&text, problem);
    sy_json_close(&text, '}');
    plan->problem = memfd_create("problem", MFD_CLOEXEC);
    bool written = (plan->problem >= 0 || complain_of_starting()) &&
                   (!text.failed || SY_OUT_OF_MEMORY()) &&
                   sy_write_all(plan->problem, "the problem", sy_buffer_bytes(&text));
    sy_buffer_free(&text);
    return written;
}

static bool make_folder(launch *plan) {
    const char *base = getenv("TMPDIR");
    size_t room = sizeof((struct sockaddr_un){0}.sun_path) - sizeof(FOLDER_PATTERN SOCKET_NAME);
    base = base != NULL && *base != '\0' && strlen(base) <= room ? base : P_tmpdir;
    plan->folder = mkdtemp(sy_lasting_format("%s" FOLDER_PATTERN, base));
    return plan->folder != NULL ||
           SY_COMPLAIN(EX_IOERR, "cannot make a folder in %s: %s", base, strerror(errno));
}

/* ---- The keeper ---- */

static _Noreturn void become_server(const launch *plan, pid_t keeper) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(plan->problem, STDIN_FILENO);
    fcntl(STDIN_FILENO, F_SETFD, 0); /* in case it was there already */
    dup2(plan->announcement[1], STDOUT_FILENO);
    dup2(plan->log, STDERR_FILENO);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == keeper) {
        execvpe(plan->command.items[0], (char **)plan->command.items,
                (char **)plan->environment.items);
    }
    dprintf(STDERR_FILENO,
            "cannot run " SERVER_NAME ", which belongs beside stackyard or on PATH: %s\n",
            strerror(errno));
    _exit(EX_UNAVAILABLE);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static _Noreturn void keep(const launch *plan) {
    /* Out of reach of Ctrl-C, and of signals sent to the command's whole group. */
    setsid();
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    close(plan->lifeline[1]);
    pid_t keeper = getpid();
    pid_t server = fork();
    if (server == 0) {
        become_server(plan, keeper);
    }
    close(plan->announcement[1]);
    if (server > 0) {
        while (poll(&(struct pollfd){plan->lifeline[0], POLLIN, 0}, 1, -1) < 0) {
        }
        kill(server, SIGTERM);
        sigemptyset(&signals);
        sigaddset(&signals, SIGCHLD);
        sigtimedwait(&signals, NULL, &(struct timespec){.tv_sec = STOP_SECONDS});
        kill(server, SIGKILL);
        waitpid(server, NULL, 0);
    }
    nftw(plan->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    _exit(0);
}

/* ---- This process ---- */

/* The server prints its address when it is ready, and nothing before. */
static bool await_announcement(int descriptor) {
    char byte = '\0';
    return (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, START_MILLISECONDS) == 1 &&
            read(descriptor, &byte, 1) == 1) ||
           SY_COMPLAIN(EX_UNAVAILABLE, "the private " SERVER_NAME " did not start");
}

bool sy_private_server_start(sy_private_server *server, const sy_limits *ceilings,
                             const sy_judge_problem *problem) {
    *server = (sy_private_server){0};
    launch plan = {0};
    if (!write_problem(&plan, problem) || !make_folder(&plan)) {
        return false;
    }
    server->endpoint.address = sy_lasting_format("unix:%s" SOCKET_NAME, plan.folder);
    describe_server(&plan, server->endpoint.address, ceilings);
    if ((plan.log = memfd_create("log", MFD_CLOEXEC)) < 0 || pipe2(plan.lifeline, O_CLOEXEC) != 0 ||
        pipe2(plan.announcement, O_CLOEXEC) != 0 || (server->keeper = fork()) < 0) {
        complain_of_starting();
        rmdir(plan.folder);
        close(plan.problem);
        if (plan.log >= 0) {
            close(plan.log);
        }
        return false;
    }
    if (server->keeper == 0) {
        keep(&plan);
    }
    server->lifeline = plan.lifeline[1];
    server->log = plan.log;
    close(plan.lifeline[0]);
    close(plan.announcement[1]);
    bool started = await_announcement(plan.announcement[0]);
    close(plan.announcement[0]);
    /* The keeper and the server hold the file open too, so closing alone would not free it. */
    started = started && (ftruncate(plan.problem, 0) == 0 || complain_of_starting());
    close(plan.problem);
    return started;
}

void sy_private_server_stop(sy_private_server *server) {
    if (server->keeper <= 0) {
        return;
    }
    close(server->lifeline);
    waitpid(server->keeper, NULL, 0);
    if (sy_exit_code(0) != 0) {
        sy_buffer log = {0};
        lseek(server->log, 0, SEEK_SET);
        sy_read_all(server->log, MAXIMUM_LOG_BYTES, &log);
        sy_write_all(STDERR_FILENO, "standard error", sy_buffer_bytes(&log));
        sy_buffer_free(&log);
    }
    close(server->log);
}
