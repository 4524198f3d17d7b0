#include "server/base/log.h"

#include "protocol/course/times.h"
#include "protocol/json/writer.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum {
    MAXIMUM_WAITING_BYTES = 1 << 20,
    /* The writer sleeps this long after each write, so that a busy server writes lines in
     * batches. */
    BATCH_DELAY_US = 5000,
    CLOSING_SECONDS = 1,
};

/* There is one standard error, so there is one log. */
static struct {
    atomic_bool is_open;
    pthread_t writer;
    pthread_mutex_t mutex; /* guards all the members below */
    pthread_cond_t has_work;
    sy_buffer waiting;
    uint64_t dropped_lines;
    bool is_closing;
} the_log = {.mutex = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER};

/* ---- Lines ---- */

void sy_log_begin(sy_buffer *line, sy_log_level level, const char *event) {
    sy_json_open(line, NULL, '{');
    sy_json_time(line, "time", sy_now());
    sy_json_string(line, "level", level == SY_LOG_ERROR ? "error" : "info");
    sy_json_string(line, "event", event);
}

void sy_log_end(sy_buffer *line) {
    sy_buffer_append_string(line, "}\n");
    pthread_mutex_lock(&the_log.mutex);
    if (line->failed || the_log.waiting.length + line->length > MAXIMUM_WAITING_BYTES ||
        sy_buffer_reserve(&the_log.waiting, line->length) == NULL) {
        the_log.dropped_lines++;
    } else {
        sy_buffer_append(&the_log.waiting, line->bytes, line->length);
    }
    pthread_cond_signal(&the_log.has_work);
    pthread_mutex_unlock(&the_log.mutex);
    sy_buffer_free(line);
}

uint64_t sy_log_dropped_lines(void) {
    pthread_mutex_lock(&the_log.mutex);
    uint64_t count = the_log.dropped_lines;
    pthread_mutex_unlock(&the_log.mutex);
    return count;
}

bool sy_complain(const char *format, ...) {
    char message[1024];
    SY_FORMAT_INTO(message, format);
    if (the_log.is_open) {
        sy_buffer line = {0};
        sy_log_begin(&line, SY_LOG_ERROR, "fault");
        sy_json_string(&line, "message", message);
        sy_log_end(&line);
    } else {
        fprintf(stderr, "stackyardd: %s\n", message);
    }
    return false;
}

/* ---- The writer ---- */

/* Another process that shares standard error may have made it non-blocking. Any other failure is
 * ignored, since there is nowhere to report it. */
static void write_out(sy_bytes text) {
    while (text.length > 0) {
        ssize_t length = write(STDERR_FILENO, text.bytes, text.length);
        if (length >= 0) {
            text = sy_bytes_after(text, (size_t)length);
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return;
        }
    }
}

static void *write_lines(void *unused) {
    uint64_t reported = 0;
    for (bool is_last = false; !is_last;) {
        pthread_mutex_lock(&the_log.mutex);
        while (the_log.waiting.length == 0 && the_log.dropped_lines == reported &&
               !the_log.is_closing) {
            pthread_cond_wait(&the_log.has_work, &the_log.mutex);
        }
        sy_buffer lines = the_log.waiting;
        uint64_t dropped = the_log.dropped_lines - reported;
        the_log.waiting = (sy_buffer){0};
        is_last = the_log.is_closing;
        pthread_mutex_unlock(&the_log.mutex);

        write_out(sy_buffer_bytes(&lines));
        sy_buffer_clear(&lines);
        if (dropped > 0) {
            reported += dropped;
            sy_log_begin(&lines, SY_LOG_ERROR, "lines_dropped");
            sy_json_number(&lines, "count", dropped);
            sy_buffer_append_string(&lines, "}\n");
            write_out(lines.failed ? (sy_bytes){0} : sy_buffer_bytes(&lines));
        }
        sy_buffer_free(&lines);
        usleep(is_last ? 0 : BATCH_DELAY_US);
    }
    return unused;
}

bool sy_log_open(void) {
    int error = pthread_create(&the_log.writer, NULL, write_lines, NULL);
    the_log.is_open = error == 0;
    return error == 0 || sy_complain("cannot start the log's thread: %s", strerror(error));
}

void sy_log_close(void) {
    if (!the_log.is_open) {
        return;
    }
    pthread_mutex_lock(&the_log.mutex);
    the_log.is_closing = true;
    pthread_cond_signal(&the_log.has_work);
    pthread_mutex_unlock(&the_log.mutex);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += CLOSING_SECONDS;
    /* A writer that is still blocked ends with the process. */
    pthread_timedjoin_np(the_log.writer, NULL, &deadline);
}
