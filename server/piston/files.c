#include "server/piston/files.h"

#include "protocol/base/encoding.h"

#include <sodium.h>
#include <stdio.h>

static bool is_text(const json_t *file) {
    sy_bytes encoding = sy_piston_text(file, "encoding");
    return encoding.length == 0 || sy_bytes_equal(encoding, "utf8");
}

static bool read_source(const sy_fields *body, size_t index, size_t maximum,
                        sy_piston_request *request) {
    const json_t *file = json_array_get(sy_fields_get(body, "files"), index);
    sy_bytes name = sy_piston_text(file, "name");
    snprintf(request->file_name, sizeof request->file_name, "%s",
             name.length > 0 && name.length <= NAME_MAX ? name.bytes : "file0.code");
    sy_bytes source = sy_piston_text(file, "content");
    if (source.length > maximum) {
        return sy_refuse(body->refusal, 413, "files[%zu].content is over the limit of %zu bytes",
                         index, maximum);
    }
    sy_buffer_append(&request->source, source.bytes, source.length);
    return sy_buffer_string(&request->source) != NULL || sy_refuse_for_memory(body->refusal);
}

static bool decode(const json_t *file, sy_buffer *out) {
    sy_bytes encoding = sy_piston_text(file, "encoding");
    sy_bytes text = sy_piston_text(file, "content");
    if (sy_bytes_equal(encoding, "base64")) {
        return sy_base64_decode(out, text);
    }
    if (!sy_bytes_equal(encoding, "hex")) {
        sy_buffer_append(out, text.bytes, text.length);
        return !out->failed;
    }
    unsigned char *room = (unsigned char *)sy_buffer_reserve(out, text.length / 2 + 1);
    return room != NULL && sodium_hex2bin(room, text.length / 2, text.bytes, text.length, NULL,
                                          &out->length, NULL) == 0;
}

/* Piston compiles a text file that has no name, so such a file gets a source's extension. */
static bool attach_file(const sy_fields *body, size_t index, const sy_language_info *language,
                        sy_attachment_packer *packer) {
    const json_t *file = json_array_get(sy_fields_get(body, "files"), index);
    char usual[48];
    snprintf(usual, sizeof usual, "file%zu.code%s", index,
             language->needs_toolchain && is_text(file) ? language->extensions[0] : "");
    sy_bytes name = sy_piston_text(file, "name");
    sy_buffer content = {0};
    const char *fault = decode(file, &content)
                            ? sy_attach_file(packer, name.length > 0 ? name : sy_bytes_of(usual),
                                             sy_buffer_bytes(&content))
                            : "is not in the encoding that it names";
    packer->packed.failed |= content.failed;
    sy_buffer_free(&content);
    return fault == NULL || packer->packed.failed ||
           sy_refuse(body->refusal, 400, "files[%zu] %s", index, fault);
}

static bool attach_args(const sy_fields *body, sy_attachment_packer *packer) {
    json_t *args = NULL;
    bool read = sy_fields_array(body, "args", &args);
    for (size_t index = 0; read && index < json_array_size(args); index++) {
        const json_t *arg = json_array_get(args, index);
        sy_bytes text = {json_string_value(arg), json_string_length(arg)};
        const char *fault = text.bytes != NULL ? sy_attach_arg(packer, text) : "must be a string";
        read = fault == NULL || sy_refuse(body->refusal, 400, "args[%zu] %s", index, fault);
    }
    return read;
}

static bool attach_all(const sy_fields *body, size_t main_index, const sy_language_info *language,
                       sy_attachment_packer *packer) {
    for (size_t index = 0; index < json_array_size(sy_fields_get(body, "files")); index++) {
        if (index != main_index && !attach_file(body, index, language, packer)) {
            return false;
        }
    }
    return attach_args(body, packer) &&
           (!packer->packed.failed || sy_refuse_for_memory(body->refusal));
}

/* Some clients always send arguments, so a language that has no use for them ignores them. */
bool sy_piston_read_program(const sy_fields *body, sy_piston_request *request,
                            sy_program *program) {
    const sy_language_info *language = sy_language_describe(program->language);
    const json_t *files = sy_fields_get(body, "files");
    request->packer.language = program->language;
    size_t index = 0;
    while (index < json_array_size(files) && !is_text(json_array_get(files, index))) {
        index++;
    }
    if (index == json_array_size(files)) {
        return sy_refuse(body->refusal, 400, "files must include at least one utf8 encoded file");
    }
    bool read =
        read_source(body, index, language->maximum_source_bytes, request) &&
        (!language->takes_files_and_args || attach_all(body, index, language, &request->packer));
    program->source = sy_buffer_bytes(&request->source);
    program->attachments = sy_buffer_bytes(&request->packer.packed);
    return read;
}
