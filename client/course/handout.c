#include "client/course/handout.h"

#include "client/course/logins.h"
#include "client/support/files.h"
#include "client/support/lasting.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

bool sy_handout_open(sy_handout *handout) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (sy_is_standard_stream(handout->path)) {
        handout->descriptor = STDOUT_FILENO;
        return fcntl(STDOUT_FILENO, F_GETFL) >= 0 ||
               SY_COMPLAIN(EX_IOERR, "standard output is closed");
    }
    handout->descriptor = open(handout->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (handout->descriptor < 0 && errno == EEXIST) {
        return SY_COMPLAIN(EX_USAGE,
                           "%s exists, and may hold tokens that cannot be shown again; name a new "
                           "file",
                           handout->path);
    }
    return handout->descriptor >= 0 ||
           SY_COMPLAIN(EX_IOERR, "cannot make %s: %s", handout->path, strerror(errno));
}

static void rescue(sy_bytes text) {
    const char *name = sy_lasting_format("tokens-%lld-%d", (long long)time(NULL), getpid());
    const char *path = NULL;
    if (sy_private_path(name, &path) && sy_write_private_file(path, text)) {
        sy_notice("what was to be written is kept in %s", path);
    } else {
        sy_notice("the new tokens cannot be kept in any file, so here they are:");
        sy_write_all(STDERR_FILENO, "standard error", text);
    }
}

/* A full disk may show only on flushing. Pipes and terminals have nothing to flush. */
static bool flush(int descriptor, const char *name) {
    return fsync(descriptor) == 0 || errno == EINVAL || errno == EROFS ||
           SY_COMPLAIN(EX_IOERR, "cannot write %s: %s", name, strerror(errno));
}

bool sy_handout_finish(sy_handout *handout, sy_bytes text) {
    bool is_file = !sy_is_standard_stream(handout->path);
    const char *name = is_file ? handout->path : "standard output";
    if (!sy_write_all(handout->descriptor, name, text) || !flush(handout->descriptor, name)) {
        sy_handout_cancel(handout);
        rescue(text);
        return false;
    }
    if (is_file) {
        close(handout->descriptor);
    }
    return true;
}

void sy_handout_cancel(sy_handout *handout) {
    if (!sy_is_standard_stream(handout->path)) {
        close(handout->descriptor);
        unlink(handout->path);
    }
}
