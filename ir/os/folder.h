/* What files_trim needs of each system. */
#ifndef CILGPU_IR_OS_FOLDER_H
#define CILGPU_IR_OS_FOLDER_H

#include "ir/os/files.h"

typedef struct FolderEntry {
    char name[OS_NAME_BYTES + 1];
    int64_t used_at; /* later is greater */
    int64_t size_bytes;
} FolderEntry;

typedef void FolderVisitor(void *state, const FolderEntry *entry);

void folder_visit(Folder folder, bool (*is_chosen)(const char *name), FolderVisitor *visit,
                  void *state);
void folder_remove(Folder folder, const char *name);

#endif
