#include "runtime/kernel/specialised.h"

#include <stdlib.h>
#include <string.h>

void specialised_trim(SpecialisedList *list, uint32_t kept)
{
    Specialised **link = &list->latest;
    for (; *link && kept; kept--)
        link = &(*link)->older;
    for (Specialised *old; (old = *link); host_release(old)) {
        *link = old->older;
        runtime_program_destroy(old->program);
    }
}

RuntimeProgram *specialised_select(SpecialisedList *list, const RuntimeProgram *general,
                                   const uint64_t *key, Diag *diag)
{
    size_t key_bytes = list->key_count * sizeof *key;
    Specialised **link = &list->latest;
    while (*link && memcmp((*link)->key, key, key_bytes) != 0)
        link = &(*link)->older;
    Specialised *found = *link;
    if (found) {
        *link = found->older;
    } else {
        found = host_allocate(sizeof *found + key_bytes, diag);
        if (!found)
            return NULL;
        found->program = list->specialise(general, memcpy(found->key, key, key_bytes), diag);
        if (!found->program) {
            host_release(found);
            return NULL;
        }
        specialised_trim(list, list->limit - 1);
    }
    found->older = list->latest;
    list->latest = found;
    return found->program;
}
