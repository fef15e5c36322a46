#include "runtime/os/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const char *description, const LibrarySymbol *symbols,
                  size_t count, Diag *diag)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return diag_fail(diag, DIAG_NO_DEVICE, NULL, "%s is not installed (%s)", description,
                         dlerror());
    for (size_t index = 0; index < count; index++) {
        void *function = dlsym(library, symbols[index].name);
        if (!function)
            return diag_fail(diag, DIAG_NO_DEVICE, NULL, "%s is too old: %s lacks %s", description,
                             file, symbols[index].name);
        memcpy(symbols[index].pointer, (const void *)&function, sizeof function);
    }
    return true;
}
