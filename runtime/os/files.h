/* The file handling that the cache and the dumps share. Failures leave the cause in errno. */
#ifndef CILGPU_RUNTIME_OS_FILES_H
#define CILGPU_RUNTIME_OS_FILES_H

#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

/* Returns a descriptor of the folder, made with its parents if need be; or -1. */
int files_open_folder(const char *path, mode_t mode);

/* The file appears whole or not at all. Meanwhile its name has a dot and digits added. */
bool files_publish(int folder, const char *name, mode_t mode, const struct iovec *parts,
                   int part_count);

#endif
