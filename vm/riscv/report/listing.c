/* An executable's code as text. Nearly all of a static executable is its libraries, so the listing
 * has only the functions that hold the user's code, where the line tables say which those are. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vm/riscv/isa/disassembler.h"
#include "vm/riscv/report/reports.h"
#include "vm/support/array.h"

enum {
    MOST_LINES = 50000,
    LONGEST_LINE = 512,
    ADDRESS_COLUMNS = 8,
    BYTES_PER_LINE = 2, /* of code, at the least */
    MOST_SEARCHED_BYTES = 8 << 20,
};

typedef struct {
    sy_inspector *inspector;
    sy_riscv_listing *out;
    size_t text_capacity;
    size_t line_capacity;
    size_t instruction_capacity;
    size_t place_capacity;
    const char *main_file; /* the one that source_lines refers to */
    uint64_t searched_bytes;
    size_t function_count;
    bool is_cut;
} listing_writer;

SY_PRINTF(3)
static void add_line(listing_writer *writer, uint32_t source_line, const char *format, ...) {
    sy_listing *listing = &writer->out->listing;
    if (!SY_ARRAY_RESERVE(listing->text, writer->text_capacity, listing->length + LONGEST_LINE) ||
        !SY_ARRAY_RESERVE(listing->source_lines, writer->line_capacity, listing->line_count + 1)) {
        writer->inspector->failed = true;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(listing->text + listing->length, LONGEST_LINE, format, arguments);
    va_end(arguments);
    listing->length += (size_t)SY_MIN(length, LONGEST_LINE - 1);
    listing->source_lines[listing->line_count++] = source_line;
}

/* ---- Instructions ---- */

typedef struct {
    char text[sizeof(sy_excerpt) + 32];
} target_name;

/* Gives " <name>" or " <name+offset>", or nothing if the address is in no function. */
static target_name name_target(sy_inspector *inspector, uint64_t target) {
    const sy_code_symbol *label = sy_label_at(&inspector->functions, target);
    const sy_code_symbol *function = sy_function_at(&inspector->functions, target);
    target_name name = {""};
    if (label != NULL) {
        snprintf(name.text, sizeof name.text, " <%s>", sy_code_symbol_name(label).text);
    } else if (function != NULL && target == function->range.start) {
        snprintf(name.text, sizeof name.text, " <%s>", sy_inspector_name(inspector, function));
    } else if (function != NULL) {
        snprintf(name.text, sizeof name.text, " <%s+0x%" PRIx64 ">",
                 sy_inspector_name(inspector, function), target - function->range.start);
    }
    return name;
}

sy_instruction_text sy_riscv_instruction_text(sy_inspector *inspector, uint64_t address,
                                              const sy_riscv_instruction *before) {
    sy_riscv_disassembly plain =
        sy_riscv_disassemble(sy_executable_code_at(inspector->executable, address), address);
    uint64_t target = plain.has_target ? address + (uint64_t)plain.decoded.immediate
                                       : sy_paired_address(before, &plain.decoded, address);
    target_name name = name_target(inspector, target);
    sy_instruction_text out = {.decoded = plain.decoded};
    snprintf(out.text, sizeof out.text, "%s%s%s", plain.text,
             plain.has_target || name.text[0] == '\0' ? "" : "  #", name.text);
    return out;
}

static void add_instruction(listing_writer *writer, sy_address_range place, const char *text,
                            uint32_t source_line) {
    sy_riscv_listing *out = writer->out;
    sy_listing *listing = &out->listing;
    size_t count = listing->instruction_count;
    add_line(writer, source_line, "%*" PRIx64 ":  %s\n", ADDRESS_COLUMNS, place.start, text);
    if (writer->inspector->failed ||
        !SY_ARRAY_RESERVE(listing->instructions, writer->instruction_capacity, count + 1) ||
        !SY_ARRAY_RESERVE(out->places, writer->place_capacity, count + 1)) {
        writer->inspector->failed = true;
        return;
    }
    size_t length = strlen(text);
    listing->instructions[count] = (sy_listed_instruction){
        listing->length - length - 1, (uint32_t)length, (uint32_t)listing->line_count};
    out->places[listing->instruction_count++] = place;
}

/* ---- Functions ---- */

static void add_function(listing_writer *writer, const sy_code_symbol *function) {
    sy_inspector *inspector = writer->inspector;
    sy_source_place last = {0};
    sy_instruction_text written = {.decoded.opcode = SY_RISCV_ILLEGAL};
    if (writer->function_count++ > 0) {
        add_line(writer, 0, "\n");
    }
    add_line(writer, 0, "%s:\n", sy_inspector_name(inspector, function));
    for (uint64_t address = function->range.start;
         address < function->range.end && !inspector->failed &&
         sy_executable_code_at(inspector->executable, address).length > 0;
         address += written.decoded.length) {
        if (writer->out->listing.line_count >= MOST_LINES) {
            writer->is_cut = true;
            return;
        }
        const sy_code_symbol *label = sy_label_at(&inspector->functions, address);
        if (label != NULL) {
            add_line(writer, 0, "%s:\n", sy_code_symbol_name(label).text);
        }
        sy_source_place place = sy_source_map_find_users(inspector->source, address);
        if (place.file != NULL && (place.file != last.file || place.line != last.line)) {
            add_line(writer, 0, "%*s# %s:%" PRIu32 "\n", ADDRESS_COLUMNS + 3, "", place.file,
                     place.line);
        }
        last = place;
        written = sy_riscv_instruction_text(inspector, address, &written.decoded);
        add_instruction(writer, (sy_address_range){address, address + written.decoded.length},
                        written.text, place.file == writer->main_file ? place.line : 0);
    }
}

/* A library's template counts if some of the user's code is inlined into it. */
static bool holds_users_code(listing_writer *writer, const sy_code_symbol *function) {
    sy_source_map *source = writer->inspector->source;
    for (uint64_t address = function->range.start;
         address < function->range.end && writer->searched_bytes < MOST_SEARCHED_BYTES;
         address += 2, writer->searched_bytes += 2) {
        sy_source_place place = sy_source_map_find_users(source, address);
        if (place.is_users || (place.file == NULL && address == function->range.start)) {
            return place.is_users;
        }
    }
    return false;
}

static void add_users_functions(listing_writer *writer) {
    const sy_function_table *table = &writer->inspector->functions;
    for (size_t index = 0; index < table->count && !writer->is_cut; index++) {
        if (holds_users_code(writer, &table->functions[index])) {
            add_function(writer, &table->functions[index]);
        }
    }
}

/* A linker puts the program's own code near `main` and the entry point, and its libraries later. */
static void add_functions_from_start(listing_writer *writer) {
    const sy_function_table *table = &writer->inspector->functions;
    uint64_t start = SY_MIN(table->executable->entry,
                            table->main == NULL ? UINT64_MAX : table->main->range.start);
    uint64_t size = 0;
    for (size_t index = 0; index < table->count; index++) {
        size += table->functions[index].range.end - table->functions[index].range.start;
    }
    bool may_all_fit = size / BYTES_PER_LINE < MOST_LINES;
    for (size_t index = 0; index < table->count && !writer->is_cut; index++) {
        if (may_all_fit || table->functions[index].range.end > start) {
            add_function(writer, &table->functions[index]);
        }
    }
}

sy_status sy_riscv_make_listing(sy_inspector *inspector, sy_riscv_listing *listing) {
    const sy_function_table *table = &inspector->functions;
    const sy_code_symbol *main_function =
        table->main != NULL ? table->main : sy_function_at(table, inspector->executable->entry);
    listing_writer writer = {.inspector = inspector,
                             .out = listing,
                             .main_file = sy_inspector_place_of(inspector, main_function).file};
    *listing = (sy_riscv_listing){0};
    add_users_functions(&writer);
    bool is_users = writer.function_count > 0;
    if (!is_users) {
        add_functions_from_start(&writer);
    }
    if (writer.is_cut || writer.function_count < table->count || table->count == 0) {
        add_line(&writer, 0, "\n");
        add_line(&writer, 0, "# Listed: %zu of %zu functions. %s\n", writer.function_count,
                 table->count,
                 !is_users       ? "Build with -g to list only the program's own."
                 : writer.is_cut ? "The listing is too long to have more."
                                 : "The rest are from libraries, or have no line tables.");
    }
    return sy_inspector_status(inspector);
}
