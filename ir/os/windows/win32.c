#include "ir/os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

wchar_t *win32_widen(const char *text)
{
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = malloc((size_t)length * sizeof *wide);
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

bool win32_narrow(const wchar_t *text, char *narrow, size_t size_bytes)
{
    return WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, (int)size_bytes, NULL, NULL) > 0;
}

bool win32_path(const char *path, wchar_t wide[WIN32_PATH_LENGTH])
{
    enum { ROOM = WIN32_PATH_LENGTH - sizeof "\\\\?\\UNC" };
    wchar_t full[ROOM];
    wchar_t *given = win32_widen(path);
    DWORD length = given ? GetFullPathNameW(given, ROOM, full, NULL) : 0;
    free(given);
    if (length == 0 || length >= ROOM) {
        errno = length ? ENAMETOOLONG : ENOENT;
        return false;
    }
    if (full[1] != L'\\')
        wcscat(wcscpy(wide, L"\\\\?\\"), full);
    else if (full[2] != L'?' && full[2] != L'.')
        wcscat(wcscpy(wide, L"\\\\?\\UNC"), full + 1);
    else
        wcscpy(wide, full);
    return true;
}

bool win32_fail(void)
{
    static const struct {
        DWORD error;
        int cause;
    } causes[] = {{ERROR_FILE_NOT_FOUND, ENOENT},    {ERROR_PATH_NOT_FOUND, ENOENT},
                  {ERROR_INVALID_NAME, ENOENT},      {ERROR_BAD_NETPATH, ENOENT},
                  {ERROR_ACCESS_DENIED, EACCES},     {ERROR_WRITE_PROTECT, EROFS},
                  {ERROR_SHARING_VIOLATION, EBUSY},  {ERROR_ALREADY_EXISTS, EEXIST},
                  {ERROR_FILE_EXISTS, EEXIST},       {ERROR_DISK_FULL, ENOSPC},
                  {ERROR_NOT_ENOUGH_MEMORY, ENOMEM}, {ERROR_DIRECTORY, ENOTDIR}};
    DWORD error = GetLastError();
    errno = EIO;
    for (size_t index = 0; index < sizeof causes / sizeof *causes; index++)
        if (causes[index].error == error)
            errno = causes[index].cause;
    return false;
}
