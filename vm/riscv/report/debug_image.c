#include "vm/riscv/report/debug_image.h"

#include <stdlib.h>
#include <string.h>

/* The image's sections, in order. The first two are those that every ELF file has. */
static const struct {
    char name[20];
    uint32_t most_mebibytes; /* once it is decompressed */
} kinds[] = {
    {"", 0},
    {".shstrtab", 0},
    {".debug_line", 8},
    {".debug_str", 8},
    {".debug_line_str", 1},
    {".debug_info", 16},
    {".debug_abbrev", 1},
    {".debug_ranges", 4},
    {".debug_rnglists", 4},
    {".debug_addr", 4},
    {".debug_str_offsets", 4},
};

enum { NAMES = 1, LINE_TABLES, STRINGS, LINE_STRINGS, SECTION_COUNT = SY_COUNT_OF(kinds) };

/* The sections' contents follow this. */
typedef struct {
    Elf64_Ehdr header;
    Elf64_Shdr sections[SECTION_COUNT];
    char names[sizeof kinds];
} image_start;

static size_t aligned(size_t size) {
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}

static bool is_too_large(size_t index, sy_text content, bool is_compressed) {
    Elf64_Chdr compression = {0};
    memcpy(&compression, content.bytes,
           is_compressed ? SY_MIN(content.length, sizeof compression) : 0);
    return SY_MAX(content.length, compression.ch_size) > (uint64_t)kinds[index].most_mebibytes
                                                             << 20;
}

/* Fills in the headers of the debug sections, and returns the image's size, or 0 for no image. */
static size_t plan(Elf *elf, image_start *start, sy_text *contents) {
    size_t size = aligned(sizeof *start);
    for (size_t index = LINE_TABLES; index < SECTION_COUNT; index++) {
        Elf_Scn *section = sy_section_named(elf, kinds[index].name);
        sy_text content = contents[index] = sy_section_bytes(section);
        uint64_t flags =
            content.length == 0 ? 0 : elf64_getshdr(section)->sh_flags & SHF_COMPRESSED;
        if (is_too_large(index, content, flags != 0)) {
            return 0;
        }
        start->sections[index] = (Elf64_Shdr){.sh_name = (uint32_t)(index * sizeof *kinds),
                                              .sh_type = SHT_PROGBITS,
                                              .sh_flags = flags,
                                              .sh_offset = size,
                                              .sh_size = content.length};
        size += aligned(content.length);
    }
    return contents[LINE_TABLES].length > 0 ? size : 0;
}

static void write_image(char *bytes, image_start *start, const sy_text *contents) {
    start->header.e_phnum = 0;
    start->header.e_shoff = offsetof(image_start, sections);
    start->header.e_shentsize = sizeof(Elf64_Shdr);
    start->header.e_shnum = SECTION_COUNT;
    start->header.e_shstrndx = NAMES;
    start->sections[NAMES] = (Elf64_Shdr){
        .sh_type = SHT_STRTAB, .sh_offset = offsetof(image_start, names), .sh_size = sizeof kinds};
    memcpy(start->names, kinds, sizeof kinds);
    memcpy(bytes, start, sizeof *start);
    for (size_t index = LINE_TABLES; index < SECTION_COUNT; index++) {
        if (contents[index].length > 0) {
            memcpy(bytes + start->sections[index].sh_offset, contents[index].bytes,
                   contents[index].length);
        }
    }
}

static void cut_long_strings(Elf_Data *data) {
    char *bytes = data->d_buf;
    for (size_t index = 0, length = 0; index < data->d_size; index++) {
        if (length == SY_LONGEST_DEBUG_STRING || index + 1 == data->d_size) {
            bytes[index] = '\0';
        }
        length = bytes[index] == '\0' ? 0 : length + 1;
    }
}

static bool prepare_sections(sy_debug_image *image) {
    for (size_t index = LINE_TABLES; index < SECTION_COUNT; index++) {
        Elf_Scn *section = elf_getscn(image->elf, index);
        const Elf64_Shdr *header = elf64_getshdr(section);
        if (header == NULL || (header->sh_flags != 0 && elf_compress(section, 0, 0) < 0)) {
            return false;
        }
        Elf_Data *data = elf_getdata(section, NULL);
        if (data == NULL) {
            return false;
        }
        if (index == LINE_TABLES) {
            image->line_tables = (sy_text){data->d_buf, data->d_size};
        } else if (index == STRINGS || index == LINE_STRINGS) {
            cut_long_strings(data);
        }
    }
    return true;
}

bool sy_debug_image_open(sy_debug_image *image, const sy_executable *executable) {
    image_start start = {0};
    sy_text contents[SECTION_COUNT] = {0};
    Elf *whole = sy_sections_open(executable->file);
    size_t size = plan(whole, &start, contents);
    *image = (sy_debug_image){.bytes = size == 0 ? NULL : calloc(size, 1)};
    if (image->bytes != NULL) {
        memcpy(&start.header, executable->file.bytes, sizeof start.header);
        write_image(image->bytes, &start, contents);
        image->elf = sy_sections_open((sy_text){image->bytes, size});
    }
    elf_end(whole);
    if (image->elf != NULL && !prepare_sections(image)) {
        elf_end(image->elf);
        image->elf = NULL;
    }
    return size == 0 || image->bytes != NULL;
}

void sy_debug_image_close(sy_debug_image *image) {
    elf_end(image->elf);
    free(image->bytes);
}
