#include "protocol/base/quantity.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool sy_quantity_read(const char *text, uint64_t *value) {
    static const struct {
        const char *name;
        uint64_t size;
    } units[] = {{"", 1},          {"k", 1000},      {"M", 1000000},  {"G", 1000000000},
                 {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};
    char *unit = NULL;
    uint64_t number = strtoull(text, &unit, 10); /* which saturates too */
    unit += strspn(unit, " ");
    for (size_t index = 0; index < sizeof units / sizeof *units; index++) {
        if (isdigit((unsigned char)text[0]) && strcasecmp(unit, units[index].name) == 0) {
            *value =
                number > UINT64_MAX / units[index].size ? UINT64_MAX : number * units[index].size;
            return true;
        }
    }
    return false;
}
