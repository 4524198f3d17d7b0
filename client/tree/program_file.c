#include "client/tree/program_file.h"

#include "client/support/files.h"
#include "client/support/text.h"

bool sy_node_read_program(const sy_node *file, sy_program *program) {
    bool is_text = !sy_language_describe(program->language)->is_binary;
    size_t maximum = sy_language_describe(program->language)->maximum_source_bytes;
    sy_buffer contents = {0};
    bool read = sy_node_read(file, maximum, &contents) &&
                (!is_text || sy_text_decode(&contents, file->path));
    if (read && is_text && contents.length < maximum) { /* room for a last newline */
        sy_text_tidy_lines(&contents);
    }
    if (!read || contents.length > maximum) { /* UTF-16 can grow */
        sy_buffer_free(&contents);
        return read && sy_complain_of_size(file->path, maximum);
    }
    program->source = sy_keep_bytes(&contents);
    return true;
}
