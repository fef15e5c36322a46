#include "ir/os/library.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>

void *library_open(const char *file, LibraryMode mode)
{
    static const int flags[] = {[LIBRARY_GLOBAL] = RTLD_GLOBAL, [LIBRARY_LOADED] = RTLD_NOLOAD};
    return dlopen(file, RTLD_LAZY | flags[mode]);
}

const char *library_error(void)
{
    return dlerror();
}

void *library_find(void *library, const char *name)
{
    return dlsym(library ? library : RTLD_DEFAULT, name);
}

const char *library_own_path(void)
{
    static const char within = 0;
    Dl_info found;
    return dladdr(&within, &found) ? found.dli_fname : "";
}

const char *library_c_version(void)
{
    return gnu_get_libc_version();
}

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
