#include "ir/os/library.h"

#include "ir/os/windows/win32.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char last_error[DIAG_NAME_BYTES];
static char own_path[OS_PATH_BYTES];

/* The engine is never unloaded, because its threads outlast any FreeLibrary. */
__attribute__((constructor)) static void pin_engine(void)
{
    HMODULE engine = NULL;
    wchar_t path[WIN32_PATH_LENGTH];
    if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                           (const void *)own_path, &engine) &&
        GetModuleFileNameW(engine, path, WIN32_PATH_LENGTH))
        win32_narrow(path, own_path, sizeof own_path);
}

/* Only Mono, which is opened as global, is looked for along PATH. */
static HMODULE open_wide(wchar_t *file, LibraryMode mode)
{
    for (wchar_t *slash = file; (slash = wcschr(slash, L'/'));)
        *slash = L'\\';
    if (mode == LIBRARY_LOADED)
        return GetModuleHandleW(file);
    DWORD beside = wcschr(file, L'\\') ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0;
    return LoadLibraryExW(file, NULL,
                          mode == LIBRARY_GLOBAL ? 0 : LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | beside);
}

void *library_open(const char *file, LibraryMode mode)
{
    wchar_t *wide = win32_widen(file);
    HMODULE library = wide ? open_wide(wide, mode) : NULL;
    DWORD error = GetLastError();
    if (!library && error == ERROR_MOD_NOT_FOUND)
        (void)snprintf(last_error, sizeof last_error, "%s was not found", file);
    else if (!library)
        (void)snprintf(last_error, sizeof last_error, "%s: Windows error %lu", file, error);
    free(wide);
    return library;
}

const char *library_error(void)
{
    return last_error;
}

void *library_find(void *library, const char *name)
{
    return (void *)GetProcAddress(library ? library : GetModuleHandleW(NULL), name);
}

const char *library_own_path(void)
{
    return own_path;
}

const char *library_c_version(void)
{
    return "ucrt";
}
