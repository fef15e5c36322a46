#include "ir/os/build_id.h"

#include "ir/os/windows/win32.h"

/* The linker defines this at the start of the image being linked. */
extern const IMAGE_DOS_HEADER own_header __asm__("__ImageBase");

/* The linker's hash stands in the record that would name a file of symbols. */
BuildId build_id(void)
{
    const IMAGE_DOS_HEADER *volatile header = &own_header; /* the image goes on past the object */
    const char *image = (const char *)header;
    const IMAGE_NT_HEADERS *headers = (const void *)(image + header->e_lfanew);
    IMAGE_DATA_DIRECTORY debug = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_DEBUG];
    const IMAGE_DEBUG_DIRECTORY *records = (const void *)(image + debug.VirtualAddress);
    for (size_t index = 0; index < debug.Size / sizeof *records; index++)
        if (records[index].Type == IMAGE_DEBUG_TYPE_CODEVIEW)
            return (BuildId){image + records[index].AddressOfRawData, records[index].SizeOfData};
    return (BuildId){"", 0};
}
