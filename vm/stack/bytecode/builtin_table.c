#include "vm/stack/bytecode/builtin_table.h"

#include <string.h>

#define BUILTIN_INFO(identifier, name, fewest, most) {name, sizeof(name) - 1, fewest, most},

const sy_builtin_info sy_builtins[SY_BUILTIN_COUNT] = {SY_BUILTINS(BUILTIN_INFO)};

sy_builtin sy_builtin_find(const char *name, size_t length) {
    for (int builtin = 0; builtin < SY_BUILTIN_COUNT; builtin++) {
        const sy_builtin_info *info = &sy_builtins[builtin];
        if (info->name_length == length && info->name[0] == name[0] &&
            memcmp(info->name, name, length) == 0) {
            return (sy_builtin)builtin;
        }
    }
    return SY_BUILTIN_COUNT;
}
