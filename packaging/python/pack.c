/* Writes the Python image: `pack VERSION ROOT LAUNCHER IMAGE`. The files under ROOT become its
 * library. The launcher is run once on the RISC-V machine, with that library, and prints the
 * snapshot. */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/base/buffer.h"
#include "vm/python/image.h"
#include "vm/riscv/run.h"

static void append_file(sy_buffer *out, int descriptor) {
    char bytes[1 << 16];
    for (ssize_t length; (length = read(descriptor, bytes, sizeof bytes)) != 0;) {
        if (length < 0) {
            err(EXIT_FAILURE, "cannot read a file");
        }
        sy_buffer_append(out, bytes, (size_t)length);
    }
}

static int is_listed(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static void append_zeros(sy_buffer *out, size_t count) {
    for (; count > 0; count--) {
        sy_buffer_append(out, "", 1);
    }
}

/* Appends what has that name in a directory, and fills in the entry that is reserved at `place`. */
static void add_entry(sy_buffer *library, size_t place, int directory, const char *name) {
    int descriptor = openat(directory, name, O_RDONLY);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        err(EXIT_FAILURE, "cannot open %s", name);
    }
    sy_library_entry entry = {(uint32_t)library->length, S_ISDIR(status.st_mode), 0, 0};
    const char *own_name = place == 0 ? "" : name;
    sy_buffer_append(library, own_name, strlen(own_name) + 1);
    append_zeros(library, -library->length % _Alignof(sy_library_entry));
    entry.content = (uint32_t)library->length;
    if (entry.is_directory) {
        struct dirent **children;
        int count = scandirat(descriptor, ".", &children, is_listed, alphasort);
        if (count < 0) {
            err(EXIT_FAILURE, "cannot list %s", name);
        }
        entry.count = (uint32_t)count;
        append_zeros(library, entry.count * sizeof entry);
        for (size_t index = 0; index < entry.count; index++) {
            add_entry(library, entry.content + index * sizeof entry, descriptor,
                      children[index]->d_name);
            free(children[index]);
        }
        free(children);
    } else {
        append_file(library, descriptor);
        entry.count = (uint32_t)library->length - entry.content;
    }
    if (library->failed) {
        errx(EXIT_FAILURE, "out of memory");
    }
    memcpy(library->bytes + place, &entry, sizeof entry);
    close(descriptor);
}

static bool keep_snapshot(void *context, sy_stream stream, const char *bytes, size_t length) {
    if (stream == SY_STDOUT) {
        sy_buffer_append(context, bytes, length);
    }
    return stream == SY_STDOUT || fwrite(bytes, 1, length, stderr) == length;
}

static void take_snapshot(const char *launcher_path, const sy_buffer *library,
                          sy_buffer *snapshot) {
    sy_buffer file = {0};
    sy_errors errors = {0};
    sy_executable launcher;
    append_file(&file, open(launcher_path, O_RDONLY));
    if (sy_executable_read(&launcher, (sy_text){file.bytes, file.length}, &errors) != SY_OK) {
        errx(EXIT_FAILURE, "%s: %s", launcher_path,
             errors.count > 0 ? errors.items[0].message : "");
    }
    sy_options options = sy_default_options();
    options.limits =
        (sy_limits){SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED};
    options.host = (sy_host){.context = snapshot, .write = keep_snapshot};
    sy_riscv_run *run = sy_riscv_run_create(&launcher, (const void *)library->bytes, &options);
    if (run == NULL) {
        errx(EXIT_FAILURE, "out of memory");
    }
    sy_execution_end_input(&run->execution);
    sy_status status = sy_riscv_run_advance(run, UINT64_MAX);
    if (status != SY_EXITED || run->execution.exit_code != 0 ||
        sy_output_flush(&run->execution) != SY_OK || snapshot->failed) {
        sy_output_flush(&run->execution);
        errx(EXIT_FAILURE, "CPython did not start. %s",
             status == SY_RUNTIME_ERROR ? sy_machine_error_message(&run->machine) : "");
    }
    sy_riscv_run_free(run);
    sy_riscv_free_idle(&launcher);
    sy_buffer_free(&file);
}

int main(int count, char **arguments) {
    if (count != 5) {
        errx(EXIT_FAILURE, "usage: pack VERSION ROOT LAUNCHER IMAGE");
    }
    sy_buffer library = {0};
    sy_buffer snapshot = {0};
    append_zeros(&library, sizeof(sy_library_entry));
    add_entry(&library, 0, AT_FDCWD, arguments[2]);
    take_snapshot(arguments[3], &library, &snapshot);

    sy_python_image_header header = {SY_PYTHON_IMAGE_MAGIC, "", library.length, snapshot.length};
    snprintf(header.version, sizeof header.version, "%s", arguments[1]);
    FILE *image = fopen(arguments[4], "wb");
    if (image == NULL || fwrite(&header, sizeof header, 1, image) != 1 ||
        fwrite(library.bytes, library.length, 1, image) != 1 ||
        fwrite(snapshot.bytes, snapshot.length, 1, image) != 1 || fclose(image) != 0) {
        err(EXIT_FAILURE, "cannot write %s", arguments[4]);
    }
    sy_buffer_free(&library);
    sy_buffer_free(&snapshot);
    return EXIT_SUCCESS;
}
