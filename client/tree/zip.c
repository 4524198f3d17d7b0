/* Reads a zip archive into a tree, with libarchive. */
#include "client/support/library.h"
#include "client/tree/tree.h"

#include <archive.h>
#include <archive_entry.h>
#include <limits.h>
#include <locale.h>

#define ARCHIVE_FUNCTIONS(X)                 \
    X(archive, archive_, entry_filetype)     \
    X(archive, archive_, entry_is_encrypted) \
    X(archive, archive_, entry_pathname)     \
    X(archive, archive_, entry_size)         \
    X(archive, archive_, entry_symlink)      \
    X(archive, archive_, error_string)       \
    X(archive, archive_, read_data)          \
    X(archive, archive_, read_free)          \
    X(archive, archive_, read_new)           \
    X(archive, archive_, read_next_header)   \
    X(archive, archive_, read_open_filename) \
    X(archive, archive_, read_open_memory)   \
    X(archive, archive_, read_support_format_zip_seekable)
SY_LIBRARY(archive, ARCHIVE_FUNCTIONS)

/* An archive may expand to an allowance plus a multiple of its own size, and no more than the
 * maximum may be kept of it. */
#define EXPANSION_ALLOWANCE ((size_t)64 << 20)
#define MAXIMUM_KEPT_BYTES ((size_t)1 << 30)
enum { EXPANSION_RATIO = 100, MAXIMUM_ENTRIES = 100000, BLOCK_BYTES = 1 << 16 };

typedef struct {
    sy_pointers parts; /* of its path */
    sy_node_kind kind;
    sy_bytes contents;
    size_t size;
} member;

typedef struct {
    struct archive *reader;
    const char *path;
    sy_node_filter *wanted;
    size_t expansion_limit;
    size_t expanded;
    size_t kept;
    sy_pointers members;
} unzipping;

static bool complain_of_damage(const unzipping *zip) {
    const char *reason = archive.error_string(zip->reader);
    return SY_COMPLAIN(EX_DATAERR, "%s cannot be read as a zip archive: %s", zip->path,
                       reason != NULL ? reason : "it is damaged");
}

static bool refuse(const unzipping *zip, const char *path, const char *reason) {
    return SY_COMPLAIN(EX_DATAERR, "%s is refused: '%s' %s", zip->path, path, reason);
}

static bool is_absolute(const char *path) {
    return path[0] == '/' || path[0] == '\\' ||
           (path[0] != '\0' && path[1] == ':' && (path[2] == '/' || path[2] == '\\'));
}

/* Windows tools write backslashes. */
static sy_pointers split_path(const char *path) {
    sy_pointers parts = {0};
    char *rest = sy_lasting_format("%s", path);
    for (char *part = NULL; (part = strsep(&rest, "/\\")) != NULL;) {
        if (*part != '\0' && strcmp(part, ".") != 0) {
            sy_pointers_add(&parts, part);
        }
    }
    return parts;
}

/* Whether the parts, followed from a folder at this depth, ever climb above the root. */
static bool climbs_out(sy_pointers parts, long depth) {
    for (size_t index = 0; index < parts.count && depth >= 0; index++) {
        depth += strcmp(parts.items[index], "..") == 0 ? -1 : 1;
    }
    return depth < 0;
}

static bool check_path(const unzipping *zip, const char *path, sy_pointers parts) {
    const char *part = NULL;
    SY_EACH(part, parts) {
        if (strcmp(part, "..") == 0) {
            return refuse(zip, path, "has .. in its path, which could lead outside the archive");
        }
    }
    if (is_absolute(path)) {
        return refuse(zip, path, "is an absolute path, outside the archive");
    }
    return (parts.count <= SY_MAXIMUM_TREE_DEPTH && strlen(path) < PATH_MAX) ||
           refuse(zip, path, "is too deep or too long a path");
}

static bool read_link(const unzipping *zip, struct archive_entry *entry, const char *path,
                      member *link) {
    const char *target = archive.entry_symlink(entry);
    if (target == NULL || strlen(target) >= PATH_MAX || is_absolute(target) ||
        climbs_out(split_path(target), (long)link->parts.count - 1)) {
        return refuse(zip, path, "is a link that leads outside the archive");
    }
    link->kind = SY_NODE_LINK;
    link->contents = sy_bytes_of(sy_lasting_format("%s", target));
    return true;
}

/* The size is only the archive's claim, so no more than that is ever unpacked. */
static bool unpack(unzipping *zip, const char *path, member *file) {
    zip->kept += file->size;
    if (zip->kept > MAXIMUM_KEPT_BYTES) {
        return refuse(zip, path, "takes what must be read of it past 1 GiB");
    }
    char *bytes = sy_lasting(file->size + 1);
    la_ssize_t count = archive.read_data(zip->reader, bytes, file->size + 1);
    if (count < 0) {
        return complain_of_damage(zip);
    }
    file->contents = (sy_bytes){bytes, file->size};
    return (size_t)count == file->size ||
           refuse(zip, path, "expands to another size than the archive gives for it");
}

static bool read_file(unzipping *zip, struct archive_entry *entry, const char *path, member *file) {
    file->kind = SY_NODE_FILE;
    file->size = (size_t)archive.entry_size(entry);
    if (file->size > zip->expansion_limit - zip->expanded) {
        return refuse(
            zip, path,
            sy_lasting_format("expands it past %zu MiB, too much for an archive of its size",
                              zip->expansion_limit >> 20));
    }
    zip->expanded += file->size;
    const char *name = file->parts.items[file->parts.count - 1];
    if (sy_is_clutter(name) || file->size > zip->wanted(name)) {
        return true;
    }
    return archive.entry_is_encrypted(entry) ? refuse(zip, path, "needs a password")
                                             : unpack(zip, path, file);
}

static bool read_member(unzipping *zip, struct archive_entry *entry) {
    const char *path = archive.entry_pathname(entry);
    if (path == NULL) {
        return complain_of_damage(zip);
    }
    member *added = sy_lasting(sizeof *added);
    *added = (member){.parts = split_path(path), .kind = SY_NODE_FOLDER};
    sy_pointers_add(&zip->members, added);
    if (zip->members.count > MAXIMUM_ENTRIES) {
        return refuse(zip, path, "is past the limit of 100,000 entries");
    }
    if (!check_path(zip, path, added->parts)) {
        return false;
    }
    if (added->parts.count == 0 || archive.entry_filetype(entry) == AE_IFDIR ||
        path[strlen(path) - 1] == '\\') {
        return true;
    }
    return archive.entry_filetype(entry) == AE_IFLNK ? read_link(zip, entry, path, added)
                                                     : read_file(zip, entry, path, added);
}

static bool read_members(unzipping *zip, const sy_node *file) {
    struct stat status = {.st_size = (off_t)file->size};
    archive.read_support_format_zip_seekable(zip->reader);
    int code =
        file->on_disk && stat(file->path, &status) == 0
            ? archive.read_open_filename(zip->reader, file->path, BLOCK_BYTES)
            : archive.read_open_memory(zip->reader, file->contents.bytes, file->contents.length);
    zip->expansion_limit = EXPANSION_ALLOWANCE + EXPANSION_RATIO * (size_t)status.st_size;
    struct archive_entry *entry = NULL;
    while (code == ARCHIVE_OK || code == ARCHIVE_WARN) {
        if (entry != NULL && !read_member(zip, entry)) {
            return false;
        }
        code = archive.read_next_header(zip->reader, &entry);
    }
    return code == ARCHIVE_EOF || complain_of_damage(zip);
}

static int compare_paths(const void *left_member, const void *right_member) {
    const sy_pointers *left = &((const member *)left_member)->parts;
    const sy_pointers *right = &((const member *)right_member)->parts;
    for (size_t index = 0; index < left->count && index < right->count; index++) {
        int order = strcmp(left->items[index], right->items[index]);
        if (order != 0) {
            return order;
        }
    }
    return (int)left->count - (int)right->count;
}

/* Members come in order of their paths, so a folder that exists already is the last child. */
static void place(sy_node *node, const member *item) {
    for (size_t index = 0; index < item->parts.count; index++) {
        const char *name = item->parts.items[index];
        if (sy_is_clutter(name)) {
            return;
        }
        sy_node_kind kind = index + 1 < item->parts.count ? SY_NODE_FOLDER : item->kind;
        sy_node *last =
            node->children.count > 0 ? node->children.items[node->children.count - 1] : NULL;
        bool exists = kind == SY_NODE_FOLDER && last != NULL && last->kind == kind &&
                      strcmp(last->name, name) == 0;
        node = exists ? last : sy_node_add(node, name, kind);
    }
    node->contents = item->contents;
    node->size = item->size;
}

bool sy_tree_unzip(const sy_node *file, sy_node_filter *wanted, sy_node **root) {
    if (!load_archive()) {
        return false;
    }
    /* libarchive gives names in the locale's character set. */
    setlocale(LC_CTYPE, "C.UTF-8");
    unzipping zip = {
        .reader = sy_must_have(archive.read_new()), .path = file->path, .wanted = wanted};
    bool read = read_members(&zip, file);
    archive.read_free(zip.reader);
    if (!read) {
        return false;
    }
    sy_node *top = sy_lasting(sizeof *top);
    *top =
        (sy_node){.kind = SY_NODE_FOLDER, .name = file->name, .path = file->path, .listed = true};
    sy_pointers_sort(&zip.members, compare_paths);
    const member *item = NULL;
    SY_EACH(item, zip.members) {
        place(top, item);
    }
    *root = top;
    return true;
}
