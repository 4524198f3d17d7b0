#include "vm/riscv/report/source_map.h"

#include <dwarf.h>
#include <setjmp.h>
#include <stdlib.h>

#include "vm/riscv/report/debug_units.h"
#include "vm/riscv/report/names.h"
#include "vm/support/slices.h"

enum { LONGEST_PATH = 4096, LONGEST_FILE_NAME = 90 };

/* ---- Calling libdw ---- */

/* When memory runs out, libdw calls a function that has no argument and must not return. Its own
 * would end the process. */
static _Thread_local jmp_buf *way_out;

__attribute__((noreturn)) static void leave_libdw(void) {
    longjmp(*way_out, 1);
}

/* Everything that may make libdw allocate or take long is called through this. */
static void read_with_care(sy_source_map *map, void (*read)(sy_source_map *, void *), void *item) {
    jmp_buf here;
    way_out = &here;
    sy_cpu_timer_skip(&map->timer);
    if (setjmp(here) != 0) {
        map->failed = true;
    } else if (!map->failed) {
        read(map, item);
    }
    sy_cpu_timer_read(&map->timer);
    way_out = NULL;
}

static void list_units(sy_source_map *map, void *nothing) {
    (void)nothing;
    sy_debug_units_list(map);
}

static void read_unit(sy_source_map *map, void *unit) {
    sy_debug_unit_read(map, unit);
}

sy_source_map *sy_source_map_open(const sy_executable *executable) {
    sy_source_map *map = calloc(1, sizeof *map);
    if (map == NULL) {
        return NULL;
    }
    map->executable = executable;
    map->timer.follows_cpu = true;
    map->failed = !sy_debug_image_open(&map->image, executable);
    map->dwarf =
        map->image.elf == NULL ? NULL : dwarf_begin_elf(map->image.elf, DWARF_C_READ, NULL);
    if (map->dwarf != NULL) {
        dwarf_new_oom_handler(map->dwarf, leave_libdw);
        read_with_care(map, list_units, NULL);
    }
    return map;
}

void sy_source_map_close(sy_source_map *map) {
    if (map == NULL) {
        return;
    }
    for (size_t index = 0; index < map->range_count; index++) {
        free(map->ranges[index].unit->inlined);
        map->ranges[index].unit->inlined = NULL;
    }
    free(map->ranges);
    sy_names_free(&map->file_names);
    sy_arena_free(&map->arena);
    dwarf_end(map->dwarf);
    sy_debug_image_close(&map->image);
    free(map);
}

bool sy_source_map_failed(const sy_source_map *map) {
    return map->failed;
}

/* ---- Files ---- */

/* If the path is that of a header of the compiler's or the system's, returns what follows its
 * "include" folder. Otherwise it returns NULL. */
static const char *name_of_system_header(const char *path) {
    const char *folder = strstr(path, "/include/");
    bool is_installed = sy_text_starts_with(sy_text_of(path), SY_TEXT("/usr/"));
    return folder != NULL && (is_installed || strstr(folder, "/include/c++/") != NULL)
               ? folder + strlen("/include/")
               : NULL;
}

/* A file is named from the folder that it was compiled in. A long path keeps its end. */
static sy_text name_of_users_file(sy_text path, const char *folder) {
    sy_text prefix = {folder, strnlen(folder, LONGEST_PATH)};
    if (prefix.length > 0 && sy_text_starts_with(path, prefix) &&
        path.bytes[prefix.length] == '/') {
        path = sy_text_after(path, prefix.length + 1);
    }
    while (sy_text_starts_with(path, SY_TEXT("./"))) {
        path = sy_text_after(path, 2);
    }
    while (path.length > LONGEST_FILE_NAME || sy_continues_character(path.bytes[0])) {
        path = sy_text_after(path, 1);
    }
    return path;
}

static void name_file(sy_source_map *map, const sy_debug_unit *unit, size_t number) {
    const char *path = dwarf_filesrc(unit->paths, number, NULL, NULL);
    path = path == NULL || strnlen(path, LONGEST_PATH) == LONGEST_PATH ? "" : path;
    const char *header = name_of_system_header(path);
    sy_excerpt name = sy_excerpt_of(
        header != NULL ? sy_text_of(header) : name_of_users_file(sy_text_of(path), unit->folder));
    uint32_t found =
        sy_names_add(&map->file_names, (sy_text){name.text, strlen(name.text) + 1}, &map->arena);
    map->failed |= found == SY_NO_NAME;
    unit->files[number] = (sy_source_file){
        found == SY_NO_NAME ? "" : map->file_names.items[found].bytes, header == NULL};
}

static sy_source_place place_in(sy_source_map *map, const sy_debug_unit *unit, size_t file,
                                uint32_t line, uint32_t column) {
    if (file >= unit->file_count || line == 0) {
        return (sy_source_place){0};
    }
    if (unit->files[file].name == NULL) {
        name_file(map, unit, file);
    }
    const sy_source_file *named = &unit->files[file];
    return named->name[0] == '\0'
               ? (sy_source_place){0}
               : (sy_source_place){named->name, line, column, named->is_users, NULL};
}

/* ---- Places ---- */

static sy_debug_unit *unit_at(sy_source_map *map, uint64_t address) {
    size_t count = SY_COUNT_STARTS(map->ranges, map->range_count, address);
    if (count == 0 || address >= map->ranges[count - 1].range.end) {
        return NULL;
    }
    sy_debug_unit *unit = map->ranges[count - 1].unit;
    if (!unit->is_read) {
        read_with_care(map, read_unit, unit);
    }
    return unit->file_count > 0 && !map->failed ? unit : NULL;
}

static sy_source_place own_place(sy_source_map *map, sy_debug_unit *unit, uint64_t address) {
    Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
    Dwarf_Files *paths;
    size_t file;
    int line;
    int column;
    if (row == NULL || dwarf_line_file(row, &paths, &file) != 0 || dwarf_lineno(row, &line) != 0 ||
        dwarf_linecol(row, &column) != 0) {
        return (sy_source_place){0};
    }
    return place_in(map, unit, file, (uint32_t)line, (uint32_t)column);
}

static sy_inlined_call *innermost_call(const sy_debug_unit *unit, uint64_t address) {
    size_t count = SY_COUNT_STARTS(unit->inlined, unit->inlined_count, address);
    const sy_inlined_range *found = count == 0 ? NULL : &unit->inlined[count - 1];
    for (size_t tries = 0; found != NULL && tries < SY_MOST_INLINED_PLACES; tries++) {
        if (address < found->range.end) {
            return found->call;
        }
        found = found->enclosing;
    }
    return NULL;
}

size_t sy_source_map_find(sy_source_map *map, uint64_t address,
                          sy_source_place places[SY_MOST_INLINED_PLACES]) {
    address -= map->executable->bias;
    sy_debug_unit *unit = unit_at(map, address);
    places[0] = unit == NULL ? (sy_source_place){0} : own_place(map, unit, address);
    size_t count = 1;
    for (sy_inlined_call *call = unit == NULL ? NULL : innermost_call(unit, address);
         call != NULL && count < SY_MOST_INLINED_PLACES; call = call->outer) {
        places[count - 1].within = call;
        places[count++] = place_in(map, unit, call->file, call->line, call->column);
    }
    return count;
}

size_t sy_source_map_find_calls(sy_source_map *map, uint64_t address,
                                sy_source_place places[SY_MOST_INLINED_PLACES]) {
    size_t count = sy_source_map_find(map, address, places);
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        if (places[index].is_users) {
            places[kept++] = places[index];
        }
    }
    return SY_MAX(kept, (size_t)1);
}

sy_source_place sy_source_map_find_users(sy_source_map *map, uint64_t address) {
    sy_source_place places[SY_MOST_INLINED_PLACES];
    sy_source_map_find_calls(map, address, places);
    return places[0];
}

/* ---- Names ---- */

static const char *string_in(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static void name_call(sy_source_map *map, void *item) {
    sy_inlined_call *call = item;
    if (!sy_debug_units_have_time(map)) {
        return;
    }
    sy_excerpt name;
    const char *symbol = string_in(&call->entry, DW_AT_linkage_name);
    if (symbol == NULL || !sy_shorten_symbol(symbol, &name)) {
        const char *written = string_in(&call->entry, DW_AT_name);
        name = sy_shorten_source_name(written != NULL ? written : call->name);
    }
    const char *copy = sy_arena_copy(&map->arena, name.text, strlen(name.text) + 1);
    map->failed |= copy == NULL;
    call->name = copy != NULL ? copy : call->name;
}

const char *sy_inlined_function_name(sy_source_map *map, sy_inlined_call *call) {
    if (call->name == NULL) {
        call->name = "(inlined function)";
        read_with_care(map, name_call, call);
    }
    return call->name;
}
