/* domjudge-problem.ini, where many legacy packages keep their time limit. */
#include "client/problem/package.h"

/* Without the white space and quotation marks around it. */
static const char *unwrap(const char *start, const char *end) {
    static const char wrapping[] = " \t\r'\"";
    while (start < end && strchr(wrapping, *start) != NULL) {
        start++;
    }
    while (start < end && strchr(wrapping, end[-1]) != NULL) {
        end--;
    }
    return sy_lasting_format("%.*s", (int)(end - start), start);
}

static void read_lines(sy_bytes text, json_t *values) {
    while (text.length > 0) {
        sy_bytes line = sy_take_line(&text);
        const char *equals = memchr(line.bytes, '=', line.length);
        const char *value = equals != NULL ? unwrap(equals + 1, line.bytes + line.length) : "";
        if (*value != '\0') {
            json_object_set_new(values, unwrap(line.bytes, equals), json_string_nocheck(value));
        }
    }
}

bool sy_package_read_domjudge(const sy_node *root, sy_package_file *read) {
    sy_node *file = sy_node_child(root, "domjudge-problem.ini");
    sy_package_file_read(NULL, NULL, read);
    if (file == NULL) {
        return true;
    }
    read->path = file->path;
    sy_bytes text = {0};
    bool decoded = sy_package_read_text(file, &text);
    read_lines(text, read->values);
    return decoded && (json_object_get(read->values, "special_run") == NULL ||
                       SY_PACKAGE_UNSUPPORTED(read, "interactive problems, or any `special_run`"));
}
