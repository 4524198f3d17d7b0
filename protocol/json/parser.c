#include "protocol/json/parser.h"

#include "protocol/base/encoding.h"
#include "protocol/json/strings.h"

/* Every value but the outermost follows a comma or an opening bracket. An empty array or object
 * therefore counts twice. */
static size_t count_values(sy_bytes text) {
    size_t count = 1;
    const char *end = text.bytes + text.length;
    for (const char *next = text.bytes; next < end; next++) {
        count += *next == ',' || *next == '[' || *next == '{';
        if (*next == '"') {
            next = sy_json_closing_quote(next, end);
        }
    }
    return count;
}

static json_t *load_around_long_strings(sy_bytes text, json_error_t *error) {
    sy_lifted_strings lifted = {0};
    json_t *root = NULL;
    if (sy_json_lift_strings(text, &lifted)) {
        bool any_lifted = lifted.places.length > 0;
        root = sy_json_load(any_lifted ? sy_buffer_bytes(&lifted.rest) : text, error);
        if (any_lifted && root == NULL && error->text[0] != '\0') {
            root = sy_json_load(text, error); /* to fail again, with the true line and column */
        } else if (root != NULL && !sy_json_restore_strings(root, &lifted)) {
            json_decref(root);
            root = NULL;
        }
    }
    sy_lifted_strings_free(&lifted);
    return root;
}

json_t *sy_json_parse(sy_bytes text, size_t maximum_values, sy_refusal *refusal) {
    if (sy_bytes_start_with(text, SY_BYTE_ORDER_MARK)) {
        text = sy_bytes_after(text, strlen(SY_BYTE_ORDER_MARK));
    }
    if (sy_text_is_marked_utf16(text)) {
        sy_refuse(refusal, 400, "The body is UTF-16; JSON must be sent as UTF-8.");
        return NULL;
    }
    if (text.length == 0) {
        sy_refuse(refusal, 400, "The body is empty; it must be a JSON object.");
        return NULL;
    }
    if (text.length >= maximum_values && count_values(text) > maximum_values) {
        sy_refuse(refusal, 413, "The body holds more than %zu JSON values.", maximum_values);
        return NULL;
    }
    json_error_t error;
    error.text[0] = '\0';
    json_t *root = text.length < SY_LONG_JSON_STRING_BYTES ? sy_json_load(text, &error)
                                                           : load_around_long_strings(text, &error);
    if (root == NULL && error.text[0] == '\0') {
        sy_refuse_for_memory(refusal);
    } else if (root == NULL) {
        sy_refuse(refusal, 400, "The body is not valid JSON: %s (line %d, column %d).", error.text,
                  error.line, error.column);
    }
    return root;
}
