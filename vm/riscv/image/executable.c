#include "vm/riscv/image/executable.h"

#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>

#include "vm/support/errors.h"
#include "vm/support/slices.h"

#define HOW_TO_BUILD "Build it with riscv64-linux-gnu-gcc -static (or g++)."

/* A position-independent executable is loaded here. */
enum { RELOCATABLE_BIAS = 0x10000 };
enum { NOTE_BYTES = 1024 };

#define REFUSE(errors, ...) (sy_errors_add(errors, 0, 0, __VA_ARGS__), SY_INVALID_BYTECODE)

static bool lies_within(uint64_t offset, uint64_t size, uint64_t limit) {
    return offset <= limit && size <= limit - offset;
}

static const char *processor_name(unsigned machine) {
    switch (machine) {
    case EM_X86_64:
        return "x86-64";
    case EM_386:
        return "32-bit x86";
    case EM_AARCH64:
    case EM_ARM:
        return "Arm";
    case EM_RISCV:
        return "32-bit or big-endian RISC-V";
    default:
        return "another processor";
    }
}

static sy_status read_header(sy_text file, Elf64_Ehdr *header, sy_errors *errors) {
    if (!sy_text_starts_with(file, SY_TEXT(ELFMAG))) {
        return REFUSE(errors, "This is not an ELF executable. " HOW_TO_BUILD);
    }
    if (file.length < sizeof *header) {
        return REFUSE(errors, "The executable is cut short, inside its header.");
    }
    memcpy(header, file.bytes, sizeof *header);
    if (header->e_machine != EM_RISCV || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB) {
        return REFUSE(errors, "This executable is for %s, not 64-bit RISC-V. " HOW_TO_BUILD,
                      processor_name(header->e_machine));
    }
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN) {
        return REFUSE(errors, "This ELF file is %s. " HOW_TO_BUILD,
                      header->e_type == ET_REL ? "an object file, which must still be linked"
                                               : "not an executable");
    }
    if (header->e_phentsize != sizeof(Elf64_Phdr)) {
        return REFUSE(errors, "The executable is damaged: its program headers have a wrong size.");
    }
    if (!lies_within(header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), file.length)) {
        return REFUSE(errors, "The executable is cut short or damaged: its program headers lie "
                              "past the end of the file.");
    }
    return SY_OK;
}

static sy_status check_segment(const sy_executable *executable, const Elf64_Phdr *header,
                               sy_errors *errors) {
    uint64_t address = header->p_vaddr;
    if (header->p_filesz > 0 &&
        !lies_within(header->p_offset, header->p_filesz, executable->file.length)) {
        return REFUSE(errors,
                      "The executable is cut short or damaged: the segment at 0x%" PRIx64
                      " lies past the end of the file.",
                      address);
    }
    if (header->p_filesz > header->p_memsz) {
        return REFUSE(errors,
                      "The executable is damaged: the segment at 0x%" PRIx64
                      " holds more than its size.",
                      address);
    }
    if (!lies_within(address, header->p_memsz, SY_IMAGE_END - executable->bias) ||
        address + executable->bias < SY_IMAGE_START) {
        return REFUSE(errors,
                      "The segment of %" PRIu64 " bytes at 0x%" PRIx64
                      " does not fit: an executable must lie between 4 KiB and 8 GiB.",
                      header->p_memsz, address);
    }
    if ((header->p_flags & PF_W) && (header->p_flags & PF_X)) {
        return REFUSE(errors,
                      "The segment at 0x%" PRIx64 " is both writable and executable, and code may "
                      "not change. Link code and data into separate segments, without -N.",
                      address);
    }
    return SY_OK;
}

static sy_status check_order(const sy_executable *executable, uint64_t address, sy_errors *errors) {
    if (executable->segment_count == SY_MAXIMUM_SEGMENTS) {
        return REFUSE(errors, "The executable has more than %d segments.", SY_MAXIMUM_SEGMENTS);
    }
    if (executable->segment_count == 0) {
        return SY_OK;
    }
    const sy_segment *last = &executable->segments[executable->segment_count - 1];
    if (address < sy_page_ceiling(last->address + last->size)) {
        return REFUSE(errors,
                      "The segments at 0x%" PRIx64 " and 0x%" PRIx64
                      " overlap, share a page, or are out of order.",
                      last->address, address);
    }
    return SY_OK;
}

static sy_status add_segment(sy_executable *executable, const Elf64_Phdr *header,
                             uint64_t headers_offset, sy_errors *errors) {
    SY_TRY(check_segment(executable, header, errors));
    uint64_t address = header->p_vaddr + executable->bias;
    SY_TRY(check_order(executable, address, errors));
    executable->segments[executable->segment_count++] = (sy_segment){
        .address = address,
        .size = header->p_memsz,
        .content = {executable->file.bytes + (header->p_filesz > 0 ? header->p_offset : 0),
                    header->p_filesz},
        .access = SY_MAY_READ | ((header->p_flags & PF_W) ? SY_MAY_WRITE : 0) |
                  ((header->p_flags & PF_X) ? SY_MAY_EXECUTE : 0),
    };
    if (headers_offset - header->p_offset < header->p_filesz) {
        executable->headers_address = address + (headers_offset - header->p_offset);
    }
    if (header->p_flags & PF_X) {
        executable->code_start = executable->code_end == 0 ? address : executable->code_start;
        executable->code_end = address + header->p_filesz;
    }
    return SY_OK;
}

/* Notes that are damaged are passed over, as Linux does. Only the first few are looked at. */
static void read_notes(sy_executable *executable, const Elf64_Phdr *segment) {
    static const char name[12] = "Stackyard";
    struct {
        Elf64_Nhdr header;
        char name[sizeof name];
        uint32_t features;
    } note;
    if (!lies_within(segment->p_offset, segment->p_filesz, executable->file.length)) {
        return;
    }
    for (uint64_t at = 0; at + sizeof note <= SY_MIN(segment->p_filesz, NOTE_BYTES);) {
        memcpy(&note, executable->file.bytes + segment->p_offset + at, sizeof note);
        if (note.header.n_type == 1 && memcmp(note.name, name, sizeof name) == 0) {
            executable->features |= note.features;
        }
        at += sizeof note.header + ((uint64_t)note.header.n_namesz + 3) / 4 * 4 +
              ((uint64_t)note.header.n_descsz + 3) / 4 * 4;
    }
}

static sy_status read_segments(sy_executable *executable, const Elf64_Ehdr *header,
                               sy_errors *errors) {
    for (size_t index = 0; index < header->e_phnum; index++) {
        Elf64_Phdr segment;
        memcpy(&segment, executable->file.bytes + header->e_phoff + index * sizeof segment,
               sizeof segment);
        if (segment.p_type == PT_INTERP) {
            return REFUSE(errors, "This executable is linked dynamically. " HOW_TO_BUILD);
        }
        if (segment.p_type == PT_NOTE) {
            read_notes(executable, &segment);
        }
        if (segment.p_type == PT_LOAD && segment.p_memsz > 0) {
            SY_TRY(add_segment(executable, &segment, header->e_phoff, errors));
        }
    }
    return SY_OK;
}

sy_status sy_executable_read(sy_executable *executable, sy_text file, sy_errors *errors) {
    Elf64_Ehdr header;
    *executable = (sy_executable){.file = file};
    SY_TRY(read_header(executable->file, &header, errors));
    if (header.e_type == ET_DYN && header.e_entry == 0) {
        return REFUSE(errors, "This ELF file is a shared library. " HOW_TO_BUILD);
    }
    executable->bias = header.e_type == ET_DYN ? RELOCATABLE_BIAS : 0;
    executable->entry = header.e_entry + executable->bias;
    executable->header_count = header.e_phnum;
    SY_TRY(read_segments(executable, &header, errors));
    if (executable->features > SY_KNOWN_FEATURES) {
        return REFUSE(errors, "The executable was built by a newer Stackyard than this one.");
    }
    if (executable->code_end - executable->code_start > SY_MAXIMUM_CODE_SPAN) {
        return REFUSE(errors, "The executable's code is spread over more than 64 MiB.");
    }
    if (executable->entry % 2 != 0 ||
        sy_executable_code_at(executable, executable->entry).length == 0) {
        return REFUSE(errors, "The executable starts at 0x%" PRIx64 ", where it has no code.",
                      executable->entry);
    }
    return SY_OK;
}

sy_status sy_executable_load(sy_text file, sy_executable **executable, sy_errors *errors) {
    sy_executable *loaded = malloc(sizeof *loaded + file.length);
    if (loaded == NULL) {
        sy_errors_add(errors, 0, 0, SY_NO_MEMORY_MESSAGE);
        return SY_INTERNAL_ERROR;
    }
    file.bytes = memcpy(loaded + 1, file.bytes, file.length);
    sy_status status = sy_executable_read(loaded, file, errors);
    if (status != SY_OK) {
        free(loaded);
        return status;
    }
    *executable = loaded;
    return SY_OK;
}

void sy_executable_free(sy_executable *executable) {
    free(executable);
}

sy_text sy_executable_code_at(const sy_executable *executable, uint64_t address) {
    for (size_t index = 0; index < executable->segment_count; index++) {
        const sy_segment *segment = &executable->segments[index];
        if ((segment->access & SY_MAY_EXECUTE) &&
            address - segment->address < segment->content.length) {
            return sy_text_after(segment->content, address - segment->address);
        }
    }
    return (sy_text){0};
}
