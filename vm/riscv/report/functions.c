#include "vm/riscv/report/functions.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "vm/riscv/report/names.h"
#include "vm/riscv/report/sections.h"
#include "vm/support/array.h"
#include "vm/support/slices.h"

/* Symbols and functions past the first are passed over, and so is code past the second when it is
 * searched for functions. A symbol's first bytes decide between it and its aliases. */
enum { MOST_SYMBOLS = 100000, MOST_SEARCHED_BYTES = 8 << 20, COMPARED_BYTES = 256 };

typedef struct {
    sy_function_table *table;
    sy_code_symbol *symbols; /* functions and labels together */
    size_t count;
    size_t capacity;
    bool failed;
    sy_address_range code; /* without the constants that share its segment, if that is known */
    uint8_t *marks;        /* for each two bytes of the code that is searched */
} table_reader;

static void add(table_reader *reader, sy_code_symbol symbol) {
    if (reader->count == MOST_SYMBOLS) {
        return;
    }
    reader->failed |= !SY_ARRAY_RESERVE(reader->symbols, reader->capacity, reader->count + 1);
    if (!reader->failed) {
        reader->symbols[reader->count++] = symbol;
    }
}

static bool is_code(const table_reader *reader, uint64_t address) {
    return address % 2 == 0 && sy_range_holds(reader->code, address) &&
           sy_executable_code_at(reader->table->executable, address).length > 0;
}

/* ---- From the symbols ---- */

static void find_code(table_reader *reader, Elf *elf) {
    const sy_executable *executable = reader->table->executable;
    sy_address_range found = {UINT64_MAX, 0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        if (header != NULL && (header->sh_flags & SHF_EXECINSTR)) {
            found.start = SY_MIN(found.start, header->sh_addr + executable->bias);
            found.end = SY_MAX(found.end, header->sh_addr + executable->bias + header->sh_size);
        }
    }
    reader->code = (sy_address_range){executable->code_start, executable->code_end};
    if (sy_range_holds(found, executable->entry)) {
        reader->code.start = SY_MAX(found.start, executable->code_start);
        reader->code.end = SY_MIN(found.end, executable->code_end);
    }
}

static void add_symbol(table_reader *reader, const Elf64_Sym *symbol, const char *name) {
    uint64_t address = symbol->st_value + reader->table->executable->bias;
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    /* The assembler's own symbols begin with one of these characters. */
    bool is_label = type == STT_NOTYPE && name[0] != '$' && name[0] != '.';
    if ((is_function || is_label) && name[0] != '\0' && symbol->st_shndx != SHN_ABS &&
        is_code(reader, address)) {
        uint64_t size = is_function ? SY_MIN(symbol->st_size, reader->code.end - address) : 0;
        add(reader, (sy_code_symbol){.range = {address, address + size},
                                     .symbol = name,
                                     .is_function =
                                         is_function || ELF64_ST_BIND(symbol->st_info) != STB_LOCAL,
                                     .is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK});
    }
}

static void read_symbols(table_reader *reader, Elf *elf) {
    Elf_Scn *section = sy_section_named(elf, ".symtab");
    sy_text symbols = sy_section_bytes(section);
    if (symbols.length == 0) {
        return;
    }
    sy_text names = sy_section_bytes(elf_getscn(elf, elf64_getshdr(section)->sh_link));
    for (Elf64_Sym symbol; symbols.length >= sizeof symbol;
         symbols = sy_text_after(symbols, sizeof symbol)) {
        memcpy(&symbol, symbols.bytes, sizeof symbol);
        add_symbol(reader, &symbol, sy_string_in_table(names, symbol.st_name));
    }
}

/* Of the symbols at one address the lowest is kept, so that `puts` is chosen over `_IO_puts`, and
 * `memcmp` over the weak `bcmp`. */
static size_t rank(const sy_code_symbol *symbol) {
    if (symbol->symbol == NULL) {
        return SIZE_MAX;
    }
    size_t kind = symbol->range.end > symbol->range.start ? 0 : symbol->is_function ? 1 : 2;
    size_t underscores = symbol->symbol[0] != '_' ? 0 : symbol->symbol[1] != '_' ? 1 : 2;
    return ((kind * 3 + underscores) * 2 + symbol->is_weak) * 2 * COMPARED_BYTES +
           strnlen(symbol->symbol, COMPARED_BYTES);
}

static int by_address_then_rank(const void *left_item, const void *right_item) {
    const sy_code_symbol *left = left_item;
    const sy_code_symbol *right = right_item;
    if (left->range.start != right->range.start) {
        return sy_compare_starts(left, right);
    }
    if (rank(left) != rank(right)) {
        return rank(left) < rank(right) ? -1 : 1;
    }
    return (left->symbol > right->symbol) - (left->symbol < right->symbol);
}

static void sort_and_merge(table_reader *reader) {
    size_t kept = 0;
    qsort(reader->symbols, reader->count, sizeof *reader->symbols, by_address_then_rank);
    for (size_t index = 0; index < reader->count; index++) {
        sy_code_symbol symbol = reader->symbols[index];
        if (kept > 0 && reader->symbols[kept - 1].range.start == symbol.range.start) {
            reader->symbols[kept - 1].is_function |= symbol.is_function;
        } else {
            reader->symbols[kept++] = symbol;
        }
    }
    reader->count = kept;
}

/* ---- From the code ---- */

uint64_t sy_paired_address(const sy_riscv_instruction *before, const sy_riscv_instruction *decoded,
                           uint64_t address) {
    bool is_relative = before->opcode == SY_RISCV_AUIPC;
    if ((!is_relative && before->opcode != SY_RISCV_LUI) || before->rd != decoded->rs1 ||
        (decoded->opcode != SY_RISCV_JALR && decoded->opcode != SY_RISCV_ADDI)) {
        return 0;
    }
    return (is_relative ? address - before->length : 0) + (uint64_t)before->immediate +
           (uint64_t)decoded->immediate;
}

enum { IS_START = 1, IS_INSIDE_FUNCTION };

/* NULL if the address is not in the code that is searched. */
static uint8_t *mark_at(const table_reader *reader, uint64_t address) {
    uint64_t offset = address - reader->code.start;
    return is_code(reader, address) && offset < MOST_SEARCHED_BYTES ? &reader->marks[offset / 2]
                                                                    : NULL;
}

static void add_start(table_reader *reader, uint64_t address) {
    uint8_t *mark = mark_at(reader, address);
    if (mark != NULL && *mark == 0) {
        *mark = IS_START;
        add(reader, (sy_code_symbol){.range = {address, address}, .is_function = true});
    }
}

/* A compiler's branches stay within a function, so none starts between a branch and its target. */
static void mark_branches(table_reader *reader) {
    sy_riscv_instruction decoded;
    for (uint64_t address = reader->code.start; mark_at(reader, address) != NULL;
         address += decoded.length) {
        decoded = sy_decode_at(reader->table->executable, address);
        uint64_t target = address + (uint64_t)decoded.immediate;
        if (sy_riscv_definition_of(&decoded)->action == SY_RISCV_DO_BRANCH &&
            mark_at(reader, target) != NULL) {
            memset(mark_at(reader, SY_MIN(address, target)) + 1, IS_INSIDE_FUNCTION,
                   (size_t)abs(decoded.immediate) / 2);
        }
    }
}

typedef enum { CALLED, CALLED_OR_POINTED_TO, JUMPED_TO_FROM_OUTSIDE } start_evidence;

static void search_code(table_reader *reader, sy_address_range range, start_evidence evidence) {
    sy_riscv_instruction before = {.opcode = SY_RISCV_ILLEGAL};
    range.end = SY_MIN(range.end, reader->code.start + MOST_SEARCHED_BYTES);
    for (uint64_t address = range.start; address < range.end; address += before.length) {
        sy_riscv_instruction decoded = sy_decode_at(reader->table->executable, address);
        bool is_direct = decoded.opcode == SY_RISCV_JAL;
        uint64_t target = is_direct ? address + (uint64_t)decoded.immediate
                                    : sy_paired_address(&before, &decoded, address);
        if (sy_riscv_is_call(&decoded) || (evidence == CALLED_OR_POINTED_TO && !is_direct) ||
            (evidence == JUMPED_TO_FROM_OUTSIDE && !sy_range_holds(range, target))) {
            add_start(reader, target);
        }
        before = decoded;
    }
}

/* A function ends with a jump, or with a call that never returns. Padding may follow. */
static bool follows_end_of_function(const sy_executable *executable, uint64_t address) {
    for (unsigned length = 2; length <= 4; length += 2) {
        sy_riscv_instruction last = sy_decode_at(executable, address - length);
        bool is_padding = last.opcode == SY_RISCV_ADDI && last.rd == SY_RISCV_DISCARD;
        bool ends = last.opcode == SY_RISCV_JAL || last.opcode == SY_RISCV_JALR ||
                    last.opcode == SY_RISCV_EBREAK;
        if (last.length == length && (is_padding || ends)) {
            return true;
        }
    }
    return false;
}

/* Pointers to functions lie in tables: of virtual methods, of constructors, and of globals. Code
 * that is position-independent, as it is by default, has them all in writable memory. */
static void search_data(table_reader *reader, const sy_segment *segment) {
    for (uint64_t word, at = -segment->address % sizeof word;
         at + sizeof word <= segment->content.length; at += sizeof word) {
        memcpy(&word, segment->content.bytes + at, sizeof word);
        if (is_code(reader, word) && follows_end_of_function(reader->table->executable, word)) {
            add_start(reader, word);
        }
    }
}

/* With no symbols, every sign of a function is taken. */
static void search_stripped_code(table_reader *reader) {
    const sy_executable *executable = reader->table->executable;
    add_start(reader, reader->code.start);
    search_code(reader, reader->code, CALLED_OR_POINTED_TO);
    mark_branches(reader);
    for (size_t index = 0; index < executable->segment_count; index++) {
        if (executable->segments[index].access & SY_MAY_WRITE) {
            search_data(reader, &executable->segments[index]);
        }
    }
    sort_and_merge(reader);
    for (size_t index = 0, count = reader->count; index < count; index++) {
        uint64_t end =
            index + 1 < count ? reader->symbols[index + 1].range.start : reader->code.end;
        search_code(reader, (sy_address_range){reader->symbols[index].range.start, end},
                    JUMPED_TO_FROM_OUTSIDE);
    }
}

/* Assembly is often written with no `.type` or `.size`. Its functions are the labels that it calls.
 */
static void search_between_functions(table_reader *reader) {
    uint64_t covered = reader->code.start;
    sort_and_merge(reader);
    for (size_t index = 0, count = reader->count; index < count; index++) {
        sy_address_range range = reader->symbols[index].range;
        if (range.end > range.start) {
            search_code(reader, (sy_address_range){covered, range.start}, CALLED);
            covered = SY_MAX(covered, range.end);
        }
    }
    search_code(reader, (sy_address_range){covered, reader->code.end}, CALLED);
}

/* ---- The table ---- */

/* Moves the labels out of the symbols, and ends each function no later than the next one starts. */
static void fill_table(table_reader *reader, sy_function_table *table) {
    uint64_t covered = 0;
    table->functions = reader->symbols;
    for (size_t index = 0; index < reader->count; index++) {
        sy_code_symbol symbol = reader->symbols[index];
        bool has_size = symbol.range.end > symbol.range.start;
        if (has_size || (symbol.is_function && symbol.range.start >= covered)) {
            if (table->count > 0) {
                sy_address_range *last = &table->functions[table->count - 1].range;
                last->end = SY_MIN(last->end, symbol.range.start);
            }
            covered = symbol.range.end;
            symbol.range.end = has_size ? symbol.range.end : reader->code.end;
            if (symbol.symbol != NULL && strcmp(symbol.symbol, "main") == 0) {
                table->main = &table->functions[table->count];
            }
            table->functions[table->count++] = symbol;
        } else if (symbol.symbol != NULL) {
            table->labels[table->label_count++] = symbol;
        }
    }
}

static bool find_functions(table_reader *reader) {
    bool has_symbols = reader->count > 0;
    reader->marks = calloc(
        SY_MIN(reader->code.end - reader->code.start, (uint64_t)MOST_SEARCHED_BYTES) / 2 + 1, 1);
    if (reader->marks == NULL) {
        return false;
    }
    uint64_t entry = reader->table->executable->entry;
    add(reader, (sy_code_symbol){.range = {entry, entry}, .is_function = true});
    if (reader->failed) {
        return false;
    }
    if (has_symbols) {
        search_between_functions(reader);
    } else {
        search_stripped_code(reader);
    }
    sort_and_merge(reader);
    return !reader->failed;
}

bool sy_function_table_read(sy_function_table *table, const sy_executable *executable) {
    *table = (sy_function_table){.executable = executable};
    table_reader reader = {.table = table};
    Elf *elf = sy_sections_open(executable->file);
    find_code(&reader, elf);
    read_symbols(&reader, elf);
    elf_end(elf);
    bool is_found = find_functions(&reader);
    free(reader.marks);
    table->labels = is_found ? malloc((reader.count + 1) * sizeof *table->labels) : NULL;
    if (table->labels == NULL) {
        free(reader.symbols);
        return false;
    }
    fill_table(&reader, table);
    return true;
}

void sy_function_table_free(sy_function_table *table) {
    free(table->functions);
    free(table->labels);
}

const sy_code_symbol *sy_function_at(const sy_function_table *table, uint64_t address) {
    size_t count = SY_COUNT_STARTS(table->functions, table->count, address);
    return count > 0 && address < table->functions[count - 1].range.end
               ? &table->functions[count - 1]
               : NULL;
}

const sy_code_symbol *sy_label_at(const sy_function_table *table, uint64_t address) {
    size_t count = SY_COUNT_STARTS(table->labels, table->label_count, address);
    return count > 0 && table->labels[count - 1].range.start == address ? &table->labels[count - 1]
                                                                        : NULL;
}

static bool has_way_out(const sy_executable *executable, sy_address_range range) {
    sy_riscv_instruction decoded = {0};
    for (uint64_t address = range.start; address < range.end; address += decoded.length) {
        decoded = sy_decode_at(executable, address);
        sy_riscv_action action = sy_riscv_definition_of(&decoded)->action;
        bool is_direct = action == SY_RISCV_DO_BRANCH || action == SY_RISCV_DO_JUMP;
        bool leaves = is_direct ? !sy_range_holds(range, address + (uint64_t)decoded.immediate)
                                : action == SY_RISCV_DO_JUMP_REGISTER;
        if (leaves && !sy_riscv_is_call(&decoded)) {
            return true;
        }
    }
    /* Assembly may run on into the next function. */
    return sy_riscv_definition_of(&decoded)->action <= SY_RISCV_DO_BRANCH;
}

bool sy_call_may_return(sy_function_table *table, uint64_t address) {
    size_t count = SY_COUNT_STARTS(table->functions, table->count, address);
    sy_code_symbol *function = count == 0 ? NULL : &table->functions[count - 1];
    if (function == NULL || function->range.start != address) {
        return true;
    }
    if (function->returns == SY_RETURN_UNCHECKED) {
        function->returns =
            has_way_out(table->executable, function->range) ? SY_MAY_RETURN : SY_NEVER_RETURNS;
    }
    return function->returns == SY_MAY_RETURN;
}

sy_excerpt sy_code_symbol_name(const sy_code_symbol *symbol) {
    sy_excerpt name = {"(no function)"};
    if (symbol != NULL && symbol->symbol != NULL) {
        sy_shorten_symbol(symbol->symbol, &name);
    } else if (symbol != NULL) {
        snprintf(name.text, sizeof name.text, "function_%" PRIx64, symbol->range.start);
    }
    return name;
}
