#include "ir/os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool map_descriptor(int descriptor, Bytes *file)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    if (S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    if (status.st_size == 0)
        return true;
    void *start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED)
        return false;
    *file = (Bytes){start, (size_t)status.st_size};
    return true;
}

bool files_map(const char *path, Bytes *file)
{
    *file = (Bytes){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not block */
    if (descriptor < 0)
        return false;
    bool mapped = map_descriptor(descriptor, file);
    int error = errno;
    close(descriptor);
    errno = error;
    return mapped;
}

void files_unmap(Bytes file)
{
    if (file.size)
        munmap((void *)file.start, file.size);
}

char *files_absolute(Arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return path && realpath(path, resolved) ? arena_string(arena, resolved) : NULL;
}

const char *files_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *files_add_to_list(Arena *arena, const char *list, const char *path)
{
    return arena_format(arena, "%s%s%s", list, *list ? ":" : "", path);
}

FileNames files_search_path(Arena *arena)
{
    FileNames folders = {0};
    for (char *rest = arena_string(arena, getenv("PATH")); rest;) {
        const char *folder = strsep(&rest, ":");
        LIST_PUSH(arena, folders, folder);
    }
    return folders;
}

/* The XDG Base Directory Specification says to ignore a relative path. */
bool files_cache_folder(char *path, size_t size_bytes)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    bool is_given = cache && cache[0] == '/';
    const char *base = is_given ? cache : getenv("HOME");
    return base && *base &&
           (size_t)snprintf(path, size_bytes, "%s%s/cilgpu", base, is_given ? "" : "/.cache") <
               size_bytes;
}

FILE *files_create(const char *path)
{
    return fopen(path, "we");
}

bool files_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool files_make_folder(const char *path)
{
    return mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST;
}

bool files_are_same(const char *left, const char *right)
{
    struct stat first;
    struct stat second;
    return stat(left, &first) == 0 && stat(right, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

FileNames files_list(Arena *arena, const char *path)
{
    FileNames names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    for (int index = 0; index < count; index++) {
        LIST_PUSH(arena, names, arena_string(arena, entries[index]->d_name));
        free(entries[index]);
    }
    free((void *)entries);
    return names;
}
