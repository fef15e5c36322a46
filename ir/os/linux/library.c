#include "ir/os/library.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>

void *library_open(const char *file, LibraryMode mode)
{
    static const int flags[] = {[LIBRARY_GLOBAL] = RTLD_GLOBAL, [LIBRARY_LOADED] = RTLD_NOLOAD};
    return dlopen(file, (mode == LIBRARY_DRIVER ? RTLD_NOW : RTLD_LAZY) | flags[mode]);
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
