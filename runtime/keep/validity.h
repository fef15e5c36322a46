/* Which places hold the current value of each byte of an array that has several copies. */
#ifndef CILGPU_RUNTIME_KEEP_VALIDITY_H
#define CILGPU_RUNTIME_KEEP_VALIDITY_H

#include "ir/guard/guard.h"
#include "runtime/support/scratch.h"

/* A set, with a bit for each place. Bytes that are valid nowhere are lost. */
typedef uint64_t Places;
enum { PLACE_HOST = 1, PLACE_DEVICE = 2 };

/* Neighbouring bytes that are valid in the same places. */
typedef struct Stretch {
    IrByteRange range;
    Places places;
} Stretch;

typedef struct Validity {
    Scratch stretches; /* ascending, without gaps; neighbours differ */
    size_t count;
} Validity;

typedef struct ValidityChange {
    Places removed, added;
    Places required; /* bytes that lack one of these are left alone */
} ValidityChange;

bool validity_start(Validity *validity, uint64_t size_bytes, Places places, Diag *diag);
void validity_release(Validity *validity);

/* A change cannot fail once there is room for it. One of all the bytes needs none. */
bool validity_reserve(Validity *validity, size_t change_count, Diag *diag);
void validity_change(Validity *validity, IrByteRange range, ValidityChange change);

/* Takes off `rest` all up to the end of its first stretch that is not valid in `place`. */
bool validity_next_missing(const Validity *validity, IrByteRange *rest, Places place,
                           Stretch *missing);

bool validity_covers(const Validity *validity, IrByteRange range, Places place);

#endif
