#include "ir/os/files.h"

#include "ir/os/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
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

static int make_and_open(const char *path, mode_t mode)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 || errno != ENOENT)
        return folder;
    char prefix[PATH_MAX]; /* open accepted the length */
    (void)snprintf(prefix, sizeof prefix, "%s", path);
    for (char *slash = prefix; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(prefix, mode);
        *slash = '/';
    }
    if (mkdir(path, mode) != 0 && errno != EEXIST)
        return -1;
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* Also fills in `status`. */
static bool can_trust(Folder folder, int descriptor, struct stat *status)
{
    return fstat(descriptor, status) == 0 &&
           (!folder.is_private ||
            (status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH))));
}

bool files_open_folder(const char *path, bool is_private, Folder *folder)
{
    *folder = (Folder){make_and_open(path, is_private ? S_IRWXU : ACCESSPERMS), is_private};
    if (folder->descriptor < 0)
        return false;
    if (can_trust(*folder, folder->descriptor, &(struct stat){0}))
        return true;
    close(folder->descriptor);
    errno = EPERM;
    return false;
}

void files_close_folder(Folder folder)
{
    close(folder.descriptor);
}

static bool write_part(int file, const Bytes *part)
{
    for (size_t done = 0; done < part->size;) {
        ssize_t written = write(file, part->start + done, part->size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/* A write past the process's limit raises SIGXFSZ, which by default ends the host. */
static bool is_within_limit(const Bytes *parts, int part_count)
{
    rlim_t size_bytes = 0;
    for (int index = 0; index < part_count; index++)
        size_bytes += parts[index].size;
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size_bytes <= limit.rlim_cur;
}

bool files_publish(Folder folder, const char *name, const Bytes *parts, int part_count)
{
    if (!is_within_limit(parts, part_count)) {
        errno = EFBIG;
        return false;
    }
    char temporary[NAME_MAX + 1];
    (void)snprintf(temporary, sizeof temporary, "%s.%d%" PRIu64, name, gettid(), clock_now_ns());
    int file = openat(folder.descriptor, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      folder.is_private ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (file < 0)
        return false;
    bool written = true;
    for (int index = 0; written && index < part_count; index++)
        written = write_part(file, &parts[index]);
    if (close(file) == 0 && written &&
        renameat(folder.descriptor, temporary, folder.descriptor, name) == 0)
        return true;
    int cause = errno;
    unlinkat(folder.descriptor, temporary, 0);
    errno = cause;
    return false;
}

void *files_read(Folder folder, const char *name, size_t limit_bytes, size_t *size_bytes)
{
    int file = openat(folder.descriptor, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat status;
    void *bytes = can_trust(folder, file, &status) && (size_t)status.st_size <= limit_bytes
                      ? malloc((size_t)status.st_size)
                      : NULL;
    if (bytes && read(file, bytes, (size_t)status.st_size) == status.st_size) {
        *size_bytes = (size_t)status.st_size;
        futimens(file, NULL);
    } else {
        free(bytes);
        bytes = NULL;
    }
    close(file);
    return bytes;
}

typedef struct Listed {
    struct dirent *entry;
    int64_t used_ns, size_bytes;
} Listed;

static int newest_first(const void *left, const void *right)
{
    int64_t left_ns = ((const Listed *)left)->used_ns;
    int64_t right_ns = ((const Listed *)right)->used_ns;
    return (left_ns < right_ns) - (left_ns > right_ns);
}

void files_trim(Folder folder, bool (*is_chosen)(const char *name), size_t kept_bytes)
{
    struct dirent **entries = NULL;
    int count = scandirat(folder.descriptor, ".", &entries, NULL, NULL);
    Listed *files = count > 0 ? calloc((size_t)count, sizeof *files) : NULL;
    size_t file_count = 0;
    for (int index = 0; files && index < count; index++) {
        struct stat status;
        if (is_chosen(entries[index]->d_name) &&
            fstatat(folder.descriptor, entries[index]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            files[file_count++] = (Listed){
                entries[index], (status.st_mtim.tv_sec * 1000000000) + status.st_mtim.tv_nsec,
                status.st_size};
    }
    if (files)
        qsort(files, file_count, sizeof *files, newest_first);
    int64_t room_bytes = (int64_t)kept_bytes;
    for (size_t index = 0; index < file_count; index++) {
        room_bytes -= files[index].size_bytes;
        if (room_bytes < 0)
            unlinkat(folder.descriptor, files[index].entry->d_name, 0);
    }
    free(files);
    for (int index = 0; index < count; index++)
        free(entries[index]);
    free((void *)entries);
}
