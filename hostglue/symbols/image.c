#include "hostglue/symbols/image.h"

enum {
    DOS_SIGNATURE = 0x5A4D,
    PE_SIGNATURE = 0x4550,
    PE_POINTER_OFFSET = 0x3C,
    PE_HEADER_BYTES = 24,
    PE32_PLUS = 0x20B,
    SECTION_BYTES = 40,
    DEBUG_ENTRY_BYTES = 28,
    DEBUG_DIRECTORY = 6,
    CLI_DIRECTORY = 14
};

/* `range` holds an address and a size. */
static Bytes locate(Bytes file, Bytes sections, Bytes range)
{
    uint32_t address = bytes_number(range, 0, 4);
    while (sections.size) {
        Bytes section = bytes_take(&sections, SECTION_BYTES);
        uint32_t offset = address - bytes_number(section, 12, 4);
        Bytes data = bytes_slice(file, bytes_number(section, 20, 4), bytes_number(section, 16, 4));
        if (offset < data.size)
            return bytes_slice(data, offset, bytes_number(range, 4, 4));
    }
    return (Bytes){0};
}

static bool holds_sections(Bytes file, Bytes sections)
{
    while (sections.size) {
        Bytes section = bytes_take(&sections, SECTION_BYTES);
        if ((uint64_t)bytes_number(section, 20, 4) + bytes_number(section, 16, 4) > file.size)
            return false;
    }
    return true;
}

const char *image_parse(Bytes file, Image *image)
{
    static const char foreign[] = "is not a .NET assembly";
    static const char truncated[] = "is truncated; rebuild the assembly or copy it again";
    if (bytes_number(file, 0, 2) != DOS_SIGNATURE)
        return foreign;
    Bytes rest = bytes_from(file, bytes_number(file, PE_POINTER_OFFSET, 4));
    Bytes header = bytes_take(&rest, PE_HEADER_BYTES);
    if (bytes_number(header, 0, 4) != PE_SIGNATURE)
        return header.size ? foreign : truncated;
    Bytes optional = bytes_take(&rest, bytes_number(header, 20, 2));
    Bytes sections = bytes_take(&rest, (uint64_t)bytes_number(header, 6, 2) * SECTION_BYTES);
    if (!sections.size || !holds_sections(file, sections))
        return truncated;

    Bytes directories = bytes_from(optional, bytes_number(optional, 0, 2) == PE32_PLUS ? 112 : 96);
    Bytes cli_header = locate(file, sections, bytes_from(directories, 8ULL * CLI_DIRECTORY));
    if (!cli_header.size)
        return foreign;
    image->file = file;
    image->debug_directory =
        locate(file, sections, bytes_from(directories, 8ULL * DEBUG_DIRECTORY));
    if (!tables_parse(locate(file, sections, bytes_from(cli_header, 8)), &image->tables))
        return "has damaged metadata; rebuild the assembly";
    return NULL;
}

Bytes image_debug_entry(const Image *image, ImageDebugKind kind)
{
    for (Bytes entries = image->debug_directory; entries.size;) {
        Bytes entry = bytes_take(&entries, DEBUG_ENTRY_BYTES);
        /* Precompiled images list a map of their native code first, under the same kind. */
        bool is_portable = kind != IMAGE_PDB_LINK || bytes_number(entry, 10, 2) == 0x504D;
        if (bytes_number(entry, 12, 4) == kind && is_portable)
            return bytes_slice(image->file, bytes_number(entry, 24, 4), bytes_number(entry, 16, 4));
    }
    return (Bytes){0};
}
