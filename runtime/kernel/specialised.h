/* The programs that were made from a general one, each for some numbers that a launch fixes. */
#ifndef CILGPU_RUNTIME_KERNEL_SPECIALISED_H
#define CILGPU_RUNTIME_KERNEL_SPECIALISED_H

#include "runtime/kernel/program.h"

typedef struct Specialised {
    struct Specialised *older;
    RuntimeProgram *program;
    uint64_t key[];
} Specialised;

/* The key stays in place for as long as the program lives. */
typedef RuntimeProgram *Specialiser(const RuntimeProgram *general, const uint64_t *key, Diag *diag);

/* Zero but for the first three is empty. */
typedef struct SpecialisedList {
    Specialiser *specialise;
    uint32_t key_count;
    uint32_t limit; /* past this, the one that was used longest ago makes room */
    Specialised *latest;
} SpecialisedList;

/* The program for the key, made if there is none. It becomes the latest. */
RuntimeProgram *specialised_select(SpecialisedList *list, const RuntimeProgram *general,
                                   const uint64_t *key, Diag *diag);

/* Destroys all but the latest `kept`. */
void specialised_trim(SpecialisedList *list, uint32_t kept);

#endif
