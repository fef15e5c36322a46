#include "hostglue/mono/api.h"

#include "ir/os/library.h"
#include "ir/os/threads.h"

#include <stddef.h>
#include <string.h>

MonoApi mono;

#define MONO_AS_SYMBOL(name) {"mono_" #name, offsetof(MonoApi, name)},
static const struct {
    const char *name;
    size_t offset_bytes;
} symbols[] = {MONO_FUNCTIONS(MONO_AS_SYMBOL)};

/* The `mono` program exports the API itself; an embedder may have opened the library privately. */
static bool fill_table(Diag *diag)
{
    void *library = NULL;
    if (!library_find(library, symbols[0].name)) {
        library = library_open(OS_MONO_LIBRARY, LIBRARY_LOADED);
        if (!library)
            return diag_fail(diag, DIAG_HOST, NULL,
                             "Mono is not in this process; a program that links Mono statically "
                             "must be linked with -rdynamic");
    }
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        void *address = library_find(library, symbols[i].name);
        if (!address)
            return diag_fail(diag, DIAG_HOST, NULL, "this Mono lacks %s; use Mono 6.8 or later",
                             symbols[i].name);
        memcpy((char *)&mono + symbols[i].offset_bytes, (const void *)&address, sizeof address);
    }
    return true;
}

bool mono_api_bind(Diag *diag)
{
    static OsMutex lock = OS_MUTEX;
    static bool filled;

    os_lock(&lock);
    if (!filled)
        filled = fill_table(diag);
    bool bound = filled;
    os_unlock(&lock);
    return bound;
}

bool mono_api_load(Diag *diag)
{
    /* Global, because Mono's own helper libraries look its symbols up in the process. */
    if (!library_open(OS_MONO_LIBRARY, LIBRARY_GLOBAL))
        return diag_fail(diag, DIAG_HOST, NULL, "cannot load Mono (%s); install libmonosgen-2.0-1",
                         library_error());
    return mono_api_bind(diag);
}

void mono_api_enter(MonoRegion *region)
{
    *region = (MonoRegion){0};
    region->cookie = mono.threads_enter_gc_unsafe_region(region->stack_mark);
}

void mono_api_leave(MonoRegion *region)
{
    mono.threads_exit_gc_unsafe_region(region->cookie, region->stack_mark);
}
