#include "ir/os/folder.h"

#include "ir/os/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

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
    *folder = (Folder){{make_and_open(path, is_private ? S_IRWXU : ACCESSPERMS)}, is_private};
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

void folder_visit(Folder folder, bool (*is_chosen)(const char *name), FolderVisitor *visit,
                  void *state)
{
    struct dirent **entries = NULL;
    int count = scandirat(folder.descriptor, ".", &entries, NULL, NULL);
    for (int index = 0; index < count; index++) {
        const char *name = entries[index]->d_name;
        struct stat status;
        if (is_chosen(name) &&
            fstatat(folder.descriptor, name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            FolderEntry entry = {.used_at =
                                     (status.st_mtim.tv_sec * 1000000000) + status.st_mtim.tv_nsec,
                                 .size_bytes = status.st_size};
            (void)snprintf(entry.name, sizeof entry.name, "%s", name);
            visit(state, &entry);
        }
        free(entries[index]);
    }
    free((void *)entries);
}

void folder_remove(Folder folder, const char *name)
{
    unlinkat(folder.descriptor, name, 0);
}
