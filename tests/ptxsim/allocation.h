/* Memory that a kernel can reach: on the device, or pinned on the host. */
#ifndef CILGPU_TESTS_PTXSIM_ALLOCATION_H
#define CILGPU_TESTS_PTXSIM_ALLOCATION_H

#include "tests/ptxsim/simulator.h"

typedef enum AccessKind { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC, ACCESS_KINDS } AccessKind;

/* Offsets in an allocation. It is empty if `end` is 0. */
typedef struct Range {
    uint64_t start, end;
} Range;

/* What a finished command did to an allocation. */
typedef struct Use {
    Range range;
    AccessKind kind;
    bool is_launch;
    const struct Stream *stream;
    uint64_t finish_time;
} Use;

enum { REMEMBERED_USES = 32, ALLOCATION_LIMIT = 3 << 13 };

typedef enum Residence { ON_DEVICE, PINNED, REGISTERED } Residence;

typedef struct Allocation {
    uint64_t address, size_bytes;
    uint8_t *bytes;
    Residence residence;
    struct Context *context;
    struct Allocation *next_on_host;

    Use uses[REMEMBERED_USES];
    uint32_t use_count;

    /* Of the latest launch that touched it: */
    uint64_t launch_number;
    Range touched[ACCESS_KINDS];
    uint64_t *written, *cached; /* a bit for each byte; cached ones were read by ld.global.nc */
    struct Allocation *next_touched;
} Allocation;

/* NULL if there is no room. Fresh memory holds garbage. */
Allocation *allocation_on_device(struct Context *context, size_t size_bytes);
Allocation *allocation_pinned(struct Context *context, size_t size_bytes);
Allocation *allocation_registered(struct Context *context, void *bytes, size_t size_bytes);

void allocation_destroy(Allocation *allocation);
void allocation_destroy_all(const struct Context *context);

/* The allocation that the address is in or, on the device, near; else NULL. */
Allocation *allocation_near(uint64_t address);

/* The first that has some of these bytes of the host's; else NULL. */
Allocation *allocation_overlapping(const void *bytes, size_t size_bytes);

static inline bool allocation_holds(const Allocation *allocation, uint64_t address,
                                    uint64_t size_bytes)
{
    uint64_t offset = address - allocation->address;
    return offset <= allocation->size_bytes && size_bytes <= allocation->size_bytes - offset;
}

#endif
