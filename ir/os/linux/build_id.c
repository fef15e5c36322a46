#include "ir/os/build_id.h"

#include "ir/support/sizes.h"

#include <elf.h>
#include <string.h>

/* The linker defines this at the start of the image being linked. */
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static BuildId search_notes(const char *notes, const Elf64_Phdr *segment)
{
    uint64_t alignment = size_max(segment->p_align, 4);
    for (uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= segment->p_memsz;) {
        Elf64_Nhdr note;
        memcpy(&note, notes + at, sizeof note);
        uint64_t contents = size_round_up(at + sizeof note + note.n_namesz, alignment);
        if (note.n_type == NT_GNU_BUILD_ID && strcmp(notes + at + sizeof note, ELF_NOTE_GNU) == 0)
            return (BuildId){notes + contents, note.n_descsz};
        at = size_round_up(contents + note.n_descsz, alignment);
    }
    return (BuildId){"", 0};
}

BuildId build_id(void)
{
    const Elf64_Ehdr *volatile header = &own_header; /* the image goes on past the object */
    const char *image = (const char *)header;
    const Elf64_Phdr *segments = (const void *)(image + header->e_phoff);
    uint64_t image_address = 0;
    for (int index = 0; index < header->e_phnum; index++)
        if (segments[index].p_type == PT_LOAD && segments[index].p_offset == 0)
            image_address = segments[index].p_vaddr;
    BuildId found = {"", 0};
    for (int index = 0; index < header->e_phnum && !found.size_bytes; index++)
        if (segments[index].p_type == PT_NOTE)
            found =
                search_notes(image + (segments[index].p_vaddr - image_address), &segments[index]);
    return found;
}
