/* Taking back the writes to objects that are not pinned; see ir/undo/save_fields.h. */
#ifndef CILGPU_RUNTIME_CPU_SAVED_FIELDS_H
#define CILGPU_RUNTIME_CPU_SAVED_FIELDS_H

#include "runtime/launch/launch.h"

typedef struct SavedFields SavedFields;

bool saved_fields_are_possible(const Launch *launch);

/* Sets `saving` to the same launch of the program that saves them. Its call is the original's. */
bool saved_fields_begin(const Launch *launch, Launch *saving, Diag *diag);
void saved_fields_end(const Launch *launch, bool restores);

void saved_fields_destroy(SavedFields *saved);

#endif
