#include "ir/os/folder.h"

#include "ir/os/clock.h"
#include "ir/os/windows/privacy.h"
#include "ir/support/sizes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

static SECURITY_ATTRIBUTES *attributes_for(bool is_private)
{
    return is_private ? privacy_attributes() : NULL;
}

static bool path_in(Folder folder, const char *name, wchar_t wide[WIN32_PATH_LENGTH])
{
    char path[OS_PATH_BYTES];
    errno = ENAMETOOLONG;
    return snprintf(path, sizeof path, "%s/%s", folder.path, name) < OS_PATH_BYTES &&
           win32_path(path, wide);
}

static HANDLE open_folder(const wchar_t *path)
{
    return CreateFileW(path, READ_CONTROL | FILE_LIST_DIRECTORY, SHARE_ALL, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static HANDLE make_and_open(wchar_t *path, bool is_private)
{
    HANDLE folder = open_folder(path);
    if (folder != INVALID_HANDLE_VALUE)
        return folder;
    for (wchar_t *slash = path; (slash = wcschr(slash + 1, L'\\'));) {
        *slash = L'\0';
        CreateDirectoryW(path, attributes_for(is_private));
        *slash = L'\\';
    }
    bool exists = CreateDirectoryW(path, attributes_for(is_private)) ||
                  GetLastError() == ERROR_ALREADY_EXISTS;
    return exists ? open_folder(path) : INVALID_HANDLE_VALUE;
}

bool files_open_folder(const char *path, bool is_private, Folder *folder)
{
    wchar_t wide[WIN32_PATH_LENGTH];
    if (!win32_path(path, wide))
        return false;
    HANDLE handle = make_and_open(wide, is_private);
    if (handle == INVALID_HANDLE_VALUE)
        return win32_fail();
    bool is_trusted = !is_private || privacy_holds(handle);
    CloseHandle(handle);
    errno = EPERM;
    *folder = (Folder){.path = is_trusted ? _strdup(path) : NULL, is_private};
    return folder->path != NULL;
}

void files_close_folder(Folder folder)
{
    free(folder.path);
}

static bool write_part(HANDLE file, const Bytes *part)
{
    DWORD written = 0;
    for (size_t done = 0; done < part->size; done += written)
        if (!WriteFile(file, part->start + done, (DWORD)size_min(part->size - done, INT32_MAX),
                       &written, NULL))
            return false;
    return true;
}

bool files_publish(Folder folder, const char *name, const Bytes *parts, int part_count)
{
    char temporary_name[OS_NAME_BYTES + 1];
    wchar_t temporary[WIN32_PATH_LENGTH], final[WIN32_PATH_LENGTH];
    (void)snprintf(temporary_name, sizeof temporary_name, "%s.%lu%" PRIu64, name,
                   GetCurrentThreadId(), clock_now_ns());
    if (!path_in(folder, temporary_name, temporary) || !path_in(folder, name, final))
        return false;
    HANDLE file = CreateFileW(temporary, GENERIC_WRITE, 0, attributes_for(folder.is_private),
                              CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return win32_fail();
    bool written = true;
    for (int index = 0; written && index < part_count; index++)
        written = write_part(file, &parts[index]);
    if (CloseHandle(file) && written && MoveFileExW(temporary, final, MOVEFILE_REPLACE_EXISTING))
        return true;
    win32_fail();
    DeleteFileW(temporary);
    return false;
}

void *files_read(Folder folder, const char *name, size_t limit_bytes, size_t *size_bytes)
{
    wchar_t path[WIN32_PATH_LENGTH];
    if (!path_in(folder, name, path))
        return NULL;
    HANDLE file = CreateFileW(path, GENERIC_READ | FILE_WRITE_ATTRIBUTES, SHARE_ALL, NULL,
                              OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    LARGE_INTEGER size;
    void *bytes = (!folder.is_private || privacy_holds(file)) && GetFileSizeEx(file, &size) &&
                          (size_t)size.QuadPart <= size_min(limit_bytes, INT32_MAX)
                      ? malloc(size.LowPart)
                      : NULL;
    DWORD read_bytes = 0;
    if (bytes && ReadFile(file, bytes, size.LowPart, &read_bytes, NULL) &&
        read_bytes == size.LowPart) {
        FILETIME now;
        GetSystemTimeAsFileTime(&now);
        SetFileTime(file, NULL, NULL, &now);
        *size_bytes = read_bytes;
    } else {
        free(bytes);
        bytes = NULL;
    }
    CloseHandle(file);
    return bytes;
}

static int64_t join(DWORD high, DWORD low)
{
    return (int64_t)((uint64_t)high << 32 | low);
}

void folder_visit(Folder folder, bool (*is_chosen)(const char *name), FolderVisitor *visit,
                  void *state)
{
    wchar_t pattern[WIN32_PATH_LENGTH];
    WIN32_FIND_DATAW found;
    if (!path_in(folder, "*", pattern))
        return;
    HANDLE search = FindFirstFileW(pattern, &found);
    if (search == INVALID_HANDLE_VALUE)
        return;
    do {
        FolderEntry entry = {.used_at = join(found.ftLastWriteTime.dwHighDateTime,
                                             found.ftLastWriteTime.dwLowDateTime),
                             .size_bytes = join(found.nFileSizeHigh, found.nFileSizeLow)};
        if (win32_narrow(found.cFileName, entry.name, sizeof entry.name) && is_chosen(entry.name))
            visit(state, &entry);
    } while (FindNextFileW(search, &found));
    FindClose(search);
}

void folder_remove(Folder folder, const char *name)
{
    wchar_t path[WIN32_PATH_LENGTH];
    if (path_in(folder, name, path))
        DeleteFileW(path);
}
