/* A C++ symbol can refer back to its own parts, so its full text may be exponentially long. This
 * file therefore has libiberty parse it into a tree, and prints only the path down to the name. */
#include "vm/riscv/report/names.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "vm/support/slices.h"

/* The parser recurses, so the first bounds its stack. It may go through the rest of a symbol twice
 * at each type that a conversion operator has, so the last bounds its time. */
enum { LONGEST_SYMBOL = 1024, MOST_PARTS = 64, MOST_RETRIES = 12 };

typedef struct demangle_component name_part;

typedef struct {
    char text[2 * sizeof(sy_excerpt)];
    size_t length;
    unsigned parts_left;
} name_writer;

static void append_bytes(const char *bytes, size_t length, void *context) {
    name_writer *out = context;
    length = SY_MIN(length, sizeof out->text - out->length);
    memcpy(out->text + out->length, bytes, length);
    out->length += length;
}

static void append(name_writer *out, const char *text) {
    append_bytes(text, strlen(text), out);
}

static void append_name(name_writer *out, const name_part *part) {
    sy_text name = {part->u.s_name.s, (size_t)part->u.s_name.len};
    if (part->type == DEMANGLE_COMPONENT_SUB_STD) { /* It may spell out template arguments. */
        name = (sy_text){part->u.s_string.string, strcspn(part->u.s_string.string, "<")};
    }
    append_bytes(name.bytes, name.length, out);
}

static bool is_abi_namespace(const name_part *part) {
    return part->type == DEMANGLE_COMPONENT_NAME &&
           sy_texts_equal((sy_text){part->u.s_name.s, (size_t)part->u.s_name.len},
                          SY_TEXT("__cxx11"));
}

static bool append_part(name_writer *out, name_part *part) {
    if (part == NULL || out->parts_left == 0) {
        return false;
    }
    out->parts_left--;
    switch (part->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_SUB_STD:
        append_name(out, part);
        return true;
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        if (!append_part(out, part->u.s_binary.left)) {
            return false;
        }
        if (is_abi_namespace(part->u.s_binary.right)) {
            return true;
        }
        append(out, "::");
        return append_part(out, part->u.s_binary.right);
    case DEMANGLE_COMPONENT_CTOR:
        return append_part(out, part->u.s_ctor.name);
    case DEMANGLE_COMPONENT_DTOR:
        append(out, "~");
        return append_part(out, part->u.s_dtor.name);
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        return cplus_demangle_print_callback(DMGL_NO_OPTS, part, append_bytes, out);
    case DEMANGLE_COMPONENT_CAST:
    case DEMANGLE_COMPONENT_CONVERSION:
        append(out, "{conversion}");
        return true;
    case DEMANGLE_COMPONENT_LAMBDA:
        append(out, "{lambda}");
        return true;
    case DEMANGLE_COMPONENT_UNARY: /* an operator for literals, with its suffix */
        return append_part(out, part->u.s_binary.left) && append_part(out, part->u.s_binary.right);
    case DEMANGLE_COMPONENT_TEMPLATE:
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_THUNK:
    case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
    case DEMANGLE_COMPONENT_COVARIANT_THUNK:
    case DEMANGLE_COMPONENT_TRANSACTION_CLONE:
        return append_part(out, part->u.s_binary.left);
    default:
        return false;
    }
}

/* The parser goes back only inside "cv", where a template parameter is followed by arguments. */
static bool is_quick_to_parse(const char *symbol) {
    unsigned retries = 0;
    for (const char *at = strstr(symbol, "cv"); at != NULL; at = strstr(at + 1, "_I")) {
        retries++;
    }
    return retries <= MOST_RETRIES;
}

static bool demangle(const char *symbol, name_writer *out) {
    void *memory = NULL;
    name_part *tree = is_quick_to_parse(symbol)
                          ? cplus_demangle_v3_components(symbol, DMGL_NO_OPTS, &memory)
                          : NULL;
    bool is_read = append_part(out, tree);
    free(memory);
    return is_read;
}

bool sy_shorten_symbol(const char *symbol, sy_excerpt *name) {
    /* The name comes before the parameters, so a symbol that is cut short may still give it. */
    char start[LONGEST_SYMBOL + 1] = {0};
    memcpy(start, symbol, strnlen(symbol, LONGEST_SYMBOL));
    bool is_mangled = sy_text_starts_with(sy_text_of(start), SY_TEXT("_Z"));
    name_writer out = {.parts_left = MOST_PARTS};
    if (is_mangled && demangle(start, &out)) {
        *name = sy_excerpt_of((sy_text){out.text, out.length});
        return true;
    }
    *name = sy_excerpt_of((sy_text){start, start[0] == '\0' ? 0 : 1 + strcspn(start + 1, ".")});
    return !is_mangled;
}

sy_excerpt sy_shorten_source_name(const char *name) {
    sy_text text = {name, strnlen(name, LONGEST_SYMBOL)};
    /* The brackets in "operator<<" are no template's. */
    size_t kept = sy_text_starts_with(text, SY_TEXT("operator")) ? sizeof "operator<<" - 1 : 1;
    const char *bracket = text.length > kept ? memchr(name + kept, '<', text.length - kept) : NULL;
    return sy_excerpt_of((sy_text){name, bracket == NULL ? text.length : (size_t)(bracket - name)});
}
