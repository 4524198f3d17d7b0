#include "server/app/host.h"

#include "protocol/json/reader.h"
#include "server/base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

static bool append_default_directory(sy_buffer *path) {
    const char *state = getenv("XDG_STATE_HOME");
    if (state != NULL && state[0] == '/') { /* The XDG rules say to ignore a relative one. */
        sy_buffer_format(path, "%s/stackyard", state);
        return true;
    }
    char home[PATH_MAX];
    if (uv_os_homedir(home, &(size_t){sizeof home}) != 0 || home[0] == '\0') {
        return sy_complain("there is no home directory to keep data in; give --data-dir");
    }
    sy_buffer_format(path, "%s/.local/state/stackyard", home);
    return true;
}

/* Returns 0 or an errno. */
static int make_directories(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int error = mkdir(path, S_IRWXU) == 0 ? 0 : errno;
        *slash = '/';
        if (error != 0 && error != EEXIST) {
            return error;
        }
    }
    struct stat found;
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || stat(path, &found) != 0) {
        return errno;
    }
    if (!S_ISDIR(found.st_mode)) {
        return ENOTDIR;
    }
    return access(path, R_OK | W_OK | X_OK) == 0 ? 0 : errno;
}

bool sy_host_prepare_data_directory(const char *wanted, sy_buffer *path) {
    if (wanted != NULL) {
        sy_buffer_append_string(path, wanted);
    } else if (!append_default_directory(path)) {
        return false;
    }
    if (sy_buffer_string(path) == NULL) {
        return sy_complain("out of memory");
    }
    int error = make_directories(path->bytes);
    return error == 0 ||
           sy_complain("cannot use the data directory %s: %s", path->bytes, strerror(error));
}

size_t sy_host_descriptor_limit(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

bool sy_host_prepare_process(void) {
    /* If a standard descriptor were closed, a client's socket could take its place. */
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) != descriptor) {
            return false;
        }
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* A limit on file size is then an error, as a full disk is. */
    /* By default glibc raises this threshold whenever a large block is freed, and then keeps such
     * blocks where we want them returned to the system. */
    mallopt(M_MMAP_THRESHOLD, 256 << 10);
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
    sy_json_prepare();
    return sodium_init() >= 0 || sy_complain("cannot initialise libsodium");
}
