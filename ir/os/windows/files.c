#include "ir/os/files.h"

#include "ir/os/process.h"
#include "ir/os/text.h"
#include "ir/os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A folder can be opened too. */
static HANDLE open_existing(const char *path, DWORD access)
{
    wchar_t wide[WIN32_PATH_LENGTH];
    if (!path || !win32_path(path, wide))
        return NULL;
    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file != INVALID_HANDLE_VALUE)
        return file;
    win32_fail();
    return NULL;
}

static bool describe(const char *path, BY_HANDLE_FILE_INFORMATION *status)
{
    HANDLE file = open_existing(path, 0);
    bool is_described = file && GetFileInformationByHandle(file, status);
    if (file)
        CloseHandle(file);
    return is_described;
}

static bool map_handle(HANDLE handle, Bytes *file)
{
    LARGE_INTEGER size;
    if (!GetFileSizeEx(handle, &size))
        return win32_fail();
    if (size.QuadPart == 0)
        return true;
    HANDLE mapping = CreateFileMappingW(handle, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!mapping)
        return win32_fail();
    const uint8_t *start = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
    bool is_mapped = start || win32_fail();
    CloseHandle(mapping);
    *file = (Bytes){start, is_mapped ? (size_t)size.QuadPart : 0};
    return is_mapped;
}

bool files_map(const char *path, Bytes *file)
{
    *file = (Bytes){0};
    if (files_is_folder(path)) {
        errno = EISDIR;
        return false;
    }
    HANDLE handle = open_existing(path, GENERIC_READ);
    bool is_mapped = handle && map_handle(handle, file);
    if (handle)
        CloseHandle(handle);
    return is_mapped;
}

void files_unmap(Bytes file)
{
    if (file.size)
        UnmapViewOfFile(file.start);
}

static char *replace(char *text, char old, char new)
{
    for (char *found = text; (found = strchr(found, old));)
        *found = new;
    return text;
}

char *files_absolute(Arena *arena, const char *path)
{
    static const char drive[] = "//?/", share[] = "//?/UNC/";
    wchar_t wide[WIN32_PATH_LENGTH];
    char narrow[OS_PATH_BYTES];
    HANDLE file = open_existing(path, 0);
    if (!file)
        return NULL;
    DWORD length = GetFinalPathNameByHandleW(file, wide, WIN32_PATH_LENGTH, 0);
    CloseHandle(file);
    if (!length || length >= WIN32_PATH_LENGTH || !win32_narrow(wide, narrow, sizeof narrow)) {
        errno = ENAMETOOLONG;
        return NULL;
    }
    replace(narrow, '\\', '/');
    if (strncmp(narrow, share, strlen(share)) == 0)
        return arena_format(arena, "//%s", narrow + strlen(share));
    return arena_string(arena, narrow + strlen(drive));
}

const char *files_base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}

const char *files_add_to_list(Arena *arena, const char *list, const char *path)
{
    return replace(arena_format(arena, "%s%s%s", list, *list ? ";" : "", path), '/', '\\');
}

FileNames files_search_path(Arena *arena)
{
    FileNames folders = {0};
    for (const char *rest = os_environment("PATH"); rest && *rest;) {
        int length = (int)strcspn(rest, ";");
        const char *folder = arena_format(arena, "%.*s", length, rest);
        LIST_PUSH(arena, folders, folder);
        rest += length + (rest[length] == ';');
    }
    return folders;
}

bool files_cache_folder(char *path, size_t size_bytes)
{
    const char *base = os_environment("LOCALAPPDATA");
    return base && *base && (size_t)snprintf(path, size_bytes, "%s/cilgpu", base) < size_bytes;
}

FILE *files_create(const char *path)
{
    wchar_t wide[WIN32_PATH_LENGTH];
    return win32_path(path, wide) ? _wfopen(wide, L"wbN") : NULL;
}

bool files_is_folder(const char *path)
{
    BY_HANDLE_FILE_INFORMATION status;
    return describe(path, &status) && status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
}

bool files_make_folder(const char *path)
{
    wchar_t wide[WIN32_PATH_LENGTH];
    return files_is_folder(path) ||
           (win32_path(path, wide) && (CreateDirectoryW(wide, NULL) || win32_fail()));
}

bool files_are_same(const char *left, const char *right)
{
    BY_HANDLE_FILE_INFORMATION first, second;
    return describe(left, &first) && describe(right, &second) &&
           first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
           first.nFileIndexHigh == second.nFileIndexHigh &&
           first.nFileIndexLow == second.nFileIndexLow;
}

static int in_version_order(const void *left, const void *right)
{
    return os_compare_versions(*(const char *const *)left, *(const char *const *)right);
}

FileNames files_list(Arena *arena, const char *path)
{
    FileNames names = {0};
    wchar_t pattern[WIN32_PATH_LENGTH];
    WIN32_FIND_DATAW found;
    if (!win32_path(arena_format(arena, "%s/*", path), pattern))
        return names;
    HANDLE search = FindFirstFileW(pattern, &found);
    if (search == INVALID_HANDLE_VALUE)
        return names;
    do {
        char name[OS_PATH_BYTES];
        if (win32_narrow(found.cFileName, name, sizeof name))
            LIST_PUSH(arena, names, arena_string(arena, name));
    } while (FindNextFileW(search, &found));
    FindClose(search);
    if (names.count)
        qsort((void *)names.items, names.count, sizeof *names.items, in_version_order);
    return names;
}
