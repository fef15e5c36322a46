#include "ir/os/library.h"

#include <string.h>

bool library_load(const char *file, const char *description, const LibrarySymbol *symbols,
                  size_t count, Diag *diag)
{
    void *library = library_open(file, LIBRARY_DRIVER);
    if (!library)
        return diag_fail(diag, DIAG_NO_DEVICE, NULL, "%s is not installed (%s)", description,
                         library_error());
    for (size_t index = 0; index < count; index++) {
        void *function = library_find(library, symbols[index].name);
        if (!function)
            return diag_fail(diag, DIAG_NO_DEVICE, NULL, "%s is too old: %s lacks %s", description,
                             file, symbols[index].name);
        memcpy(symbols[index].pointer, (const void *)&function, sizeof function);
    }
    return true;
}
