/* Writes to the fields of captured objects.
 *
 * A field that is only read becomes a parameter or a table. One that is written must be memory for
 * all its accesses, by whatever route they reach it. So the first write that the resolver meets
 * adds the field to a set, and the kernel is imported again until that set stops growing. */
#ifndef CILGPU_CIL_RESOLVE_WRITES_H
#define CILGPU_CIL_RESOLVE_WRITES_H

#include "cil/compiler.h"

/* Bytes of every instance of a class or a struct, or of one static. */
typedef struct Place {
    const void *holder; /* the host's id of the type, or of the static */
    uint32_t offset_bytes, size_bytes;
} Place;

/* Hashes of where a row is made, and of the route to the array that gets it; see new_rows.h. */
typedef struct RowStore {
    uint64_t site, route;
} RowStore;

/* Outlives each import. */
typedef struct Writes {
    Arena arena;
    LIST(Place) places;
    LIST(RowStore) rows;
    uint32_t settled_count, settled_row_count; /* those that were known when this import began */
} Writes;

/* What an ADDRESS member points to. */
Place cil_place_of(Compiler *compiler, Member address);
bool cil_is_written(const Compiler *compiler, Place place);

/* What the ADDRESS member gives for an instance of the source. */
IrRef cil_capture_address(Compiler *compiler, Member address, uint32_t source, IrRef index);

/* Takes note of a store or an atomic operation that may go to the input: refuses it, or adds to the
 * set. */
void cil_note_write(Compiler *compiler, uint32_t number, bool is_atomic);

#endif
