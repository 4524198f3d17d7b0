#include "client/program/attachments.h"

#include "client/support/arena.h"
#include "client/support/complaint.h"
#include "client/support/files.h"

/* The program finds a file under the path that was typed, unless that leaves the working directory.
 * Then it has only its base name. */
static const char *name_for_program(const char *path) {
    const char *name = NULL;
    for (sy_bytes rest = sy_bytes_of(path); rest.length > 0;) {
        sy_bytes part = sy_take_until(&rest, '/');
        if (path[0] == '/' || sy_bytes_equal(part, "..")) {
            return sy_base_name(path);
        }
        if (part.length > 0 && !sy_bytes_equal(part, ".")) {
            name = sy_sprintf("%s%s%.*s", name == NULL ? "" : name, name == NULL ? "" : "/",
                              (int)part.length, part.bytes);
        }
    }
    return name == NULL ? "" : name;
}

static bool attach_file(sy_attachment_packer *packer, const char *path) {
    sy_buffer content = {0};
    bool read = sy_read_file(path, (size_t)SY_MAXIMUM_FILES_MIB << 20, &content);
    const char *fault = read ? sy_attach_file(packer, sy_bytes_of(name_for_program(path)),
                                              sy_buffer_bytes(&content))
                             : NULL;
    sy_buffer_free(&content);
    return read && (fault == NULL || SY_COMPLAIN(EX_USAGE, "the file %s %s", path, fault));
}

bool sy_source_attach(sy_source *source, sy_bytes paths, char *const *args, size_t arg_count) {
    sy_language language = source->program.language;
    if ((arg_count > 0 || paths.length > 0) &&
        !sy_language_describe(language)->takes_files_and_args) {
        return SY_COMPLAIN(
            EX_USAGE, "unexpected '%s': a program in the language %s takes no files or arguments",
            arg_count > 0 ? args[0] : "--file", sy_language_name(language));
    }
    sy_attachment_packer packer = {0};
    bool attached = true;
    while (attached && paths.length > 0) {
        attached = attach_file(&packer, sy_take_until(&paths, '\0').bytes);
    }
    for (size_t index = 0; attached && index < arg_count; index++) {
        const char *fault = sy_attach_arg(&packer, sy_bytes_of(args[index]));
        attached = fault == NULL || SY_COMPLAIN(EX_USAGE, "argument %zu %s", index + 1, fault);
    }
    source->program.attachments = sy_keep_bytes(&packer.packed);
    return attached;
}
