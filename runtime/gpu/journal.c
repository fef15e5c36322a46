/* Other threads may be writing the bytes that a sparse piece skips. So its results are saved after
 * its old bytes, and it goes back as it came: only where the two differ. */
#include "runtime/gpu/journal.h"

#include "runtime/device.h"

typedef struct Entry {
    uint8_t *host;
    size_t size_bytes, offset_bytes;
    bool is_sparse;
} Entry;

bool runtime_set_rollback(RuntimeDevice *device, RuntimeRollback rollback)
{
    bool left_results = device->journal.left_results;
    device->journal.rollback = rollback;
    device->journal.left_results = false;
    return left_results;
}

void journal_begin(Journal *journal, bool is_repeatable)
{
    journal->is_kept = journal->rollback == RUNTIME_ROLL_BACK_ALL ||
                       (journal->rollback == RUNTIME_ROLL_BACK_UNREPEATABLE && !is_repeatable);
}

static bool save(Journal *journal, const uint8_t *bytes, size_t size_bytes, Diag *diag)
{
    size_t offset_bytes = journal->saved_bytes;
    uint8_t *saved =
        scratch_reserve(&journal->saved, offset_bytes + size_bytes, offset_bytes, diag);
    if (!saved)
        return false;
    copies_gather(saved, &(Piece){(uint8_t *)bytes, size_bytes, offset_bytes}, 1);
    journal->saved_bytes += size_bytes;
    return true;
}

static bool add_entry(Journal *journal, const uint8_t *block, const Piece *piece, Diag *diag)
{
    Entry entry = {piece->host, piece->size_bytes, journal->saved_bytes, piece->original != NULL};
    size_t kept_bytes = journal->entry_count * sizeof entry;
    Entry *entries =
        scratch_reserve(&journal->entries, kept_bytes + sizeof entry, kept_bytes, diag);
    if (!entries ||
        !save(journal, entry.is_sparse ? piece->original : piece->host, entry.size_bytes, diag) ||
        (entry.is_sparse && !save(journal, block + piece->offset_bytes, entry.size_bytes, diag)))
        return false;
    entries[journal->entry_count++] = entry;
    return true;
}

bool journal_note(Journal *journal, const uint8_t *block, const Piece *pieces, size_t count,
                  Diag *diag)
{
    if (!journal->is_open || !count)
        return true;
    journal->has_changes = true;
    for (size_t index = 0; journal->is_kept && index < count; index++)
        if (!add_entry(journal, block, &pieces[index], diag))
            return false;
    return true;
}

static void roll_back(const Journal *journal)
{
    const uint8_t *saved = journal->saved.bytes;
    for (size_t index = journal->entry_count; index-- > 0;) {
        const Entry *entry = (const Entry *)journal->entries.bytes + index;
        Piece piece = {entry->host, entry->size_bytes, entry->offset_bytes};
        if (entry->is_sparse)
            piece.original = saved + entry->offset_bytes + entry->size_bytes;
        copies_scatter(saved, &piece, 1);
    }
}

void journal_end(Journal *journal, bool succeeded)
{
    if (!succeeded) {
        roll_back(journal);
        journal->left_results |= journal->has_changes && !journal->is_kept;
    }
    if (journal->entry_count)
        scratch_rest(&journal->saved);
    journal->entry_count = journal->saved_bytes = 0;
    journal->is_open = journal->has_changes = false;
}

void journal_release(Journal *journal)
{
    scratch_release(&journal->entries);
    scratch_release(&journal->saved);
}
