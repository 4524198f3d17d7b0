#include "vm/support/errors.h"

#include "vm/support/slices.h"

#define STATUS_NAME(constant, name) name,

const char *sy_status_name(sy_status status) {
    static const char *const names[] = {SY_STATUSES(STATUS_NAME)};
    return names[status];
}

int sy_status_exit_code(sy_status status) {
    if (status == SY_OK) {
        return 0;
    }
    return status == SY_COMPILE_ERROR || status == SY_INVALID_BYTECODE ? 65 : 70;
}

static sy_error *append(sy_errors *errors, const char *message) {
    sy_error *items = reallocarray(errors->items, errors->count + 1, sizeof *items);
    if (items == NULL) {
        return NULL;
    }
    errors->items = items;
    items[errors->count] = (sy_error){.message = strdup(message)};
    return items[errors->count].message == NULL ? NULL : &items[errors->count++];
}

sy_error *sy_errors_add(sy_errors *errors, uint32_t line, uint32_t column, const char *format,
                        ...) {
    sy_error *error = NULL;
    if (errors->count < SY_MAXIMUM_ERRORS) {
        char message[SY_MAXIMUM_MESSAGE_BYTES];
        SY_FORMAT_INTO(message, format);
        error = append(errors, message);
    }
    if (error == NULL) {
        errors->omitted++;
        return NULL;
    }
    error->line = line;
    error->column = column;
    return error;
}

void sy_error_set_hint(sy_error *error, const char *format, ...) {
    if (error == NULL) {
        return;
    }
    char hint[SY_MAXIMUM_MESSAGE_BYTES];
    SY_FORMAT_INTO(hint, format);
    free(error->hint);
    error->hint = strdup(hint);
}

void sy_errors_copy(sy_errors *copy, const sy_errors *errors) {
    for (size_t index = 0; index < errors->count; index++) {
        const sy_error *error = &errors->items[index];
        sy_error *added = sy_errors_add(copy, error->line, error->column, "%s", error->message);
        if (added != NULL) {
            added->assembly_line = error->assembly_line;
            added->reference_line = error->reference_line;
            added->file = error->file == NULL ? NULL : strdup(error->file);
        }
        if (error->hint != NULL) {
            sy_error_set_hint(added, "%s", error->hint);
        }
    }
    copy->omitted += errors->omitted;
}

void sy_errors_free(sy_errors *errors) {
    for (size_t index = 0; index < errors->count; index++) {
        sy_error *error = &errors->items[index];
        for (size_t frame = 0; frame < error->trace_count; frame++) {
            free(error->trace[frame].function);
            free(error->trace[frame].file);
        }
        free(error->trace);
        free(error->message);
        free(error->hint);
        free(error->file);
    }
    free(errors->items);
    *errors = (sy_errors){0};
}

sy_excerpt sy_excerpt_of(sy_text text) {
    enum { SHOWN_BYTES = 96, LONGEST_CHARACTER = 4 };
    sy_excerpt excerpt = {{0}};
    size_t length = 0;
    for (size_t index = 0; index < text.length; index++) {
        unsigned char byte = (unsigned char)text.bytes[index];
        bool continues_character = sy_continues_character(text.bytes[index]);
        if (length >= SHOWN_BYTES + (continues_character ? LONGEST_CHARACTER : 0)) {
            memcpy(excerpt.text + length, "...", sizeof "...");
            break;
        }
        if (byte < ' ' || byte == 0x7F) {
            length += (size_t)snprintf(excerpt.text + length, sizeof "\\x00", "\\x%02x", byte);
        } else {
            excerpt.text[length++] = (char)byte;
        }
    }
    return excerpt;
}
