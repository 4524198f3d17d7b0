#include "client/program/source.h"

#include "client/support/complaint.h"
#include "client/support/files.h"
#include "client/support/text.h"

bool sy_language_of_path(const char *path, sy_language *language) {
    static const char *const extensions[] = {[SY_LANGUAGE_ASSEMBLY] = ".asm",
                                             [SY_LANGUAGE_LOX] = ".lox",
                                             [SY_LANGUAGE_BYTECODE] = ".syb"};
    for (size_t index = 0; index < sizeof extensions / sizeof *extensions; index++) {
        if (sy_has_extension(path, extensions[index])) {
            *language = (sy_language)index;
            return true;
        }
    }
    return false;
}

size_t sy_maximum_source_bytes(sy_language language) {
    return language == SY_LANGUAGE_BYTECODE ? SY_MAXIMUM_MODULE_BYTES : SY_MAXIMUM_SOURCE_BYTES;
}

bool sy_source_load(sy_source *source, const char *path, int language) {
    sy_program *program = &source->program;
    source->name = sy_is_standard_stream(path) ? "<stdin>" : path;
    program->language = language != SY_LANGUAGE_FROM_NAME ? (sy_language)language : SY_LANGUAGE_LOX;
    if (language == SY_LANGUAGE_FROM_NAME && !sy_is_standard_stream(path) &&
        !sy_language_of_path(path, &program->language)) {
        return SY_COMPLAIN(EX_USAGE, "%s does not end in .lox, .asm or .syb; give its --language",
                           path);
    }
    bool read = sy_read_file(path, sy_maximum_source_bytes(program->language), &source->contents);
    read = read && (program->language == SY_LANGUAGE_BYTECODE ||
                    sy_text_decode(&source->contents, source->name));
    program->source = sy_buffer_bytes(&source->contents);
    return read;
}
