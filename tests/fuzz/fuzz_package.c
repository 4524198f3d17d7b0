/* Any bytes as a zipped problem. A refusal must say why, and a problem that loads must be one that
 * a private server takes.
 *
 * Checksums would stop nearly every change to a file in an archive, so an input that starts with
 * "==> " is zipped here: each "==> PATH <==" line starts a file, and "PATH -> TARGET" is a link. */
#include "client/problem/problem.h"
#include "protocol/json_writer.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/shell.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char path[] = "/tmp/stackyard-fuzz-XXXXXX.zip";

static void remove_archive(void) {
    unlink(path);
}

static void add_member(struct archive *writer, char *name, const char *contents) {
    struct archive_entry *entry = archive_entry_new();
    char *arrow = strstr(name, " -> ");
    if (arrow != NULL) {
        *arrow = '\0';
        archive_entry_set_symlink(entry, arrow + strlen(" -> "));
    }
    archive_entry_set_filetype(entry, arrow != NULL ? AE_IFLNK : AE_IFREG);
    archive_entry_set_pathname(entry, name);
    archive_entry_set_size(entry, (la_int64_t)strlen(contents));
    if (name[0] != '\0' && archive_write_header(writer, entry) >= ARCHIVE_WARN) {
        archive_write_data(writer, contents, strlen(contents));
    }
    archive_entry_free(entry);
}

static void zip_files(int descriptor, char *text) {
    struct archive *writer = archive_write_new();
    archive_write_set_format_zip(writer);
    archive_write_zip_set_compression_store(writer);
    assert_int_equal(archive_write_open_fd(writer, descriptor), ARCHIVE_OK);
    for (char *name = text, *end = NULL; name != NULL && (end = strstr(name, " <==\n")) != NULL;) {
        char *contents = end + strlen(" <==\n");
        char *next = strstr(contents, "\n==> ");
        *end = '\0';
        if (next != NULL) {
            *next = '\0';
        }
        add_member(writer, name, contents);
        name = next == NULL ? NULL : next + strlen("\n==> ");
    }
    archive_write_free(writer);
}

static void write_archive(const char *bytes, size_t length) {
    static int descriptor = -1;
    if (descriptor < 0) {
        descriptor = mkstemps(path, strlen(".zip"));
        atexit(remove_archive);
    }
    assert_true(ftruncate(descriptor, 0) == 0 && lseek(descriptor, 0, SEEK_SET) == 0);
    size_t mark = strlen("==> ");
    if (length >= mark && memcmp(bytes, "==> ", mark) == 0) {
        char *text = strndup(bytes + mark, length - mark);
        zip_files(descriptor, text);
        free(text);
    } else {
        assert_int_equal(write(descriptor, bytes, length), length);
    }
}

static void check_request(const sy_judge_problem *problem) {
    sy_buffer text = {0};
    sy_json_open(&text, NULL, '{');
    sy_judge_problem_write_json(&text, problem);
    sy_json_close(&text, '}');
    sy_fields body;
    sy_problem refusal;
    sy_judge_problem read = {0};
    if (!sy_fields_parse(&body, sy_buffer_bytes(&text), SIZE_MAX, &refusal) ||
        !sy_judge_problem_read(&body, &sy_problem_ceilings, SY_PRIVATE_MAXIMUM_TESTS, &read)) {
        fail_msg("%s", refusal.detail);
    }
    sy_judge_problem_free(&read);
    json_decref(body.object);
    sy_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static const sy_limits none = {SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED,
                                   SY_UNLIMITED};
    write_archive((const char *)bytes, length);
    sy_complaint complaint = {0};
    sy_divert_complaints(&complaint);
    sy_loaded_problem problem = {0};
    if (sy_load_problem(path, &none, &problem)) {
        check_request(&problem.judge);
    } else {
        assert_true(complaint.message.length > 0);
    }
    sy_loaded_problem_free(&problem);
    sy_divert_complaints(NULL);
    sy_buffer_free(&complaint.message);
    sy_lasting_end();
    return 0;
}
