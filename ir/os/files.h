/* Files and folders, by paths in UTF-8. Failures leave the cause in errno. */
#ifndef CILGPU_IR_OS_FILES_H
#define CILGPU_IR_OS_FILES_H

#include "ir/os/system.h"
#include "ir/support/arena.h"

#include <stdint.h>
#include <stdio.h>

typedef struct Bytes {
    const uint8_t *start;
    size_t size;
} Bytes;

/* Read-only. An empty file has no start. */
bool files_map(const char *path, Bytes *file);
void files_unmap(Bytes file);

/* The result has no links in it, and only forward slashes. NULL if there is no such file. */
char *files_absolute(Arena *arena, const char *path);

/* What follows the last folder. */
const char *files_base_name(const char *path);

/* Adds to a list like PATH, which may be empty, as this system writes such lists. */
const char *files_add_to_list(Arena *arena, const char *list, const char *path);

bool files_is_folder(const char *path);
bool files_make_folder(const char *path); /* true if it exists; its parent must */
bool files_are_same(const char *left, const char *right);

/* What is in the folder, with numbers in their order; nothing if it cannot be read. */
typedef LIST(const char *) FileNames;
FileNames files_list(Arena *arena, const char *path);

/* The folders in which commands are looked for, in order. */
FileNames files_search_path(Arena *arena);

/* Writes the path of cilgpu's folder in the user's cache. False if there is none, or no room. */
bool files_cache_folder(char *path, size_t size_bytes);

/* Opens it for writing, emptied, and hidden from child processes. NULL on failure. */
FILE *files_create(const char *path);

/* An open folder. If it is private, no other user can write to it or to the files read from it. */
typedef struct Folder {
    union {
        int descriptor; /* on Linux */
        char *path;     /* on Windows */
    };
    bool is_private;
} Folder;

/* Makes it, with its parents, if need be. */
bool files_open_folder(const char *path, bool is_private, Folder *folder);
void files_close_folder(Folder folder);

/* The file appears whole or not at all. Meanwhile its name has a dot and digits added. */
bool files_publish(Folder folder, const char *name, const Bytes *parts, int part_count);

/* Reads a file of at most `limit_bytes`, and marks it as used now. The caller frees the bytes. */
void *files_read(Folder folder, const char *name, size_t limit_bytes, size_t *size_bytes);

/* Removes the least recently used of the chosen files, until the rest take `kept_bytes` at most. */
void files_trim(Folder folder, bool (*is_chosen)(const char *name), size_t kept_bytes);

#endif
