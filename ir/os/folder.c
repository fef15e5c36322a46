#include "ir/os/folder.h"

#include <stdlib.h>

typedef struct Listing {
    FolderEntry *entries;
    size_t count, capacity;
} Listing;

/* A file that there is no memory to list stays until the next time. */
static void add_entry(void *state, const FolderEntry *entry)
{
    Listing *listing = state;
    if (listing->count == listing->capacity) {
        size_t capacity = (2 * listing->capacity) + 16;
        FolderEntry *entries = realloc(listing->entries, capacity * sizeof *entries);
        if (!entries)
            return;
        listing->entries = entries;
        listing->capacity = capacity;
    }
    listing->entries[listing->count++] = *entry;
}

static int newest_first(const void *left, const void *right)
{
    int64_t left_at = ((const FolderEntry *)left)->used_at;
    int64_t right_at = ((const FolderEntry *)right)->used_at;
    return (left_at < right_at) - (left_at > right_at);
}

void files_trim(Folder folder, bool (*is_chosen)(const char *name), size_t kept_bytes)
{
    Listing listing = {0};
    folder_visit(folder, is_chosen, add_entry, &listing);
    if (!listing.entries)
        return;
    qsort(listing.entries, listing.count, sizeof *listing.entries, newest_first);
    int64_t room_bytes = (int64_t)kept_bytes;
    for (size_t index = 0; index < listing.count; index++) {
        room_bytes -= listing.entries[index].size_bytes;
        if (room_bytes < 0)
            folder_remove(folder, listing.entries[index].name);
    }
    free(listing.entries);
}
