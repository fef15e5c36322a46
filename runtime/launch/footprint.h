/* The host memory that a launch may touch, in address order. It shows which parameters alias,
 * what to save or move, and what must stay together on a device. */
#ifndef CILGPU_RUNTIME_LAUNCH_FOOTPRINT_H
#define CILGPU_RUNTIME_LAUNCH_FOOTPRINT_H

#include "ir/guard/guard.h"
#include "runtime/runtime.h"
#include "runtime/support/scratch.h"

/* One launch's arguments, and the guard's view of them. */
typedef struct Call {
    const IrModule *module;
    const RuntimeArgument *arguments;
    const IrAccess *accesses;
    /* Where a device takes too few arguments, this parameter and all later ones share the last, and
     * so must lie in one allocation. Otherwise it is the number of parameters. */
    uint32_t first_spilled;
    const struct Mirror *const *mirrors; /* by parameter, or NULL; see kept_launch.h */
} Call;

/* The mirror that a parameter is bound to, or NULL. Such a parameter has no spans. */
static inline const struct Mirror *footprint_mirror(const Call *call, uint32_t parameter)
{
    return call->mirrors ? call->mirrors[parameter] : NULL;
}

static inline RuntimeStorage footprint_row(RuntimeRows rows, size_t row)
{
    return (RuntimeStorage){rows.addresses[row], (size_t)rows.lengths[row] * rows.element_bytes};
}

/* The device buffer that a parameter is bound to, or NULL. */
RuntimeBuffer *footprint_resident(const Call *call, uint32_t parameter);

/* The hold of a kernel that follows references, or NULL. Such a kernel's rows have no spans. */
RuntimeHold *footprint_hold(const Call *call);

enum SpanFlag {
    SPAN_NEEDED = 1, /* its present contents matter: read, or not certain to be overwritten */
    SPAN_WRITTEN = 2,
    SPAN_WHOLE = 4, /* covers all that is touched of one storage */
    SPAN_ROW = 8,
    SPAN_SPILLED = 16,
    SPAN_SPARSE = 32,   /* written, but some of its bytes may be another thread's */
    SPAN_COMPARED = 64, /* on a device, nothing else may start where it ends */
    SPAN_NATIVE = 128,  /* between its other spans, pages may be missing or read-only */
    SPAN_UNSURE = 256,  /* of RUNTIME_UNSURE memory */
    SPAN_ANY = SPAN_NEEDED | SPAN_WRITTEN | SPAN_WHOLE,
};

/* Never empty. */
typedef struct Span {
    uint8_t *host;
    size_t size_bytes;
    uint32_t row;
    uint16_t parameter;
    uint16_t flags;
} Span;

typedef struct SpanList {
    const Span *items;
    size_t count;
} SpanList;

typedef struct Footprint {
    SpanList spans;
    Scratch memory, sorting;
} Footprint;

/* Covers the parameters marked in `selected`, or all if that is NULL. Linear in the rows. In native
 * memory, only what can be read is needed, and only what can be written is written. */
bool footprint_build(Footprint *footprint, const Call *call, const bool *selected, Diag *diag);
void footprint_release(Footprint *footprint);

/* Whether nothing written through one parameter is reached through another. */
bool footprint_is_distinct(Footprint *footprint, const Call *call, bool *distinct, Diag *diag);

/* Spans that overlap, directly or through others. */
typedef struct Extent {
    uint8_t *host;
    size_t size_bytes;
    unsigned flags; /* of any of them */
    SpanList spans; /* with any skipped ones that lie between */
} Extent;

/* Takes the next extent off `rest`, skipping spans that have none of `flags`. */
bool footprint_next_extent(SpanList *rest, unsigned flags, Extent *extent);

static inline bool range_is_empty(IrByteRange range)
{
    return range.begin >= range.end;
}

/* From the first byte of either to the last. */
IrByteRange range_join(IrByteRange left, IrByteRange right);

static inline IrByteRange footprint_touched(const IrAccess *access)
{
    return range_join(access->read, access->written);
}

#endif
