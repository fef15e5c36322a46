#include "runtime/os/files.h"

#include "runtime/os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int files_open_folder(const char *path, mode_t mode)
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

static bool write_part(int file, const struct iovec *part)
{
    for (size_t done = 0; done < part->iov_len;) {
        ssize_t written = write(file, (const char *)part->iov_base + done, part->iov_len - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/* A write past the process's limit raises SIGXFSZ, which by default ends the host. */
static bool is_within_limit(const struct iovec *parts, int part_count)
{
    rlim_t size_bytes = 0;
    for (int index = 0; index < part_count; index++)
        size_bytes += parts[index].iov_len;
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size_bytes <= limit.rlim_cur;
}

bool files_publish(int folder, const char *name, mode_t mode, const struct iovec *parts,
                   int part_count)
{
    if (!is_within_limit(parts, part_count)) {
        errno = EFBIG;
        return false;
    }
    char temporary[NAME_MAX + 1];
    (void)snprintf(temporary, sizeof temporary, "%s.%d%" PRIu64, name, gettid(), clock_now_ns());
    int file = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return false;
    bool written = true;
    for (int index = 0; written && index < part_count; index++)
        written = write_part(file, &parts[index]);
    if (close(file) == 0 && written && renameat(folder, temporary, folder, name) == 0)
        return true;
    int cause = errno;
    unlinkat(folder, temporary, 0);
    errno = cause;
    return false;
}
