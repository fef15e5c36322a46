/* Device addresses lie above every host address, with one allocation in each 16 GiB. So the host
 * cannot use them, and an overrun never reaches a neighbour. */
#include "tests/ptxsim/allocation.h"

#include <stdlib.h>

enum { SLOT_BITS = 34, FIRST_SLOT = 1 << 13, ALIGNMENT = 256 };

#define GIBIBYTE (UINT64_C(1) << 30)

static Allocation *slots[ALLOCATION_LIMIT];
static Allocation *on_host;

static uint64_t slot_of(uint64_t address)
{
    return (address >> SLOT_BITS) - FIRST_SLOT;
}

static Allocation *create(struct Context *context, void *bytes, size_t size_bytes,
                          Residence residence)
{
    Allocation *allocation = allocate_zeroed(1, sizeof *allocation);
    *allocation = (Allocation){(uintptr_t)bytes, size_bytes, bytes, residence, context};
    if (residence != ON_DEVICE) {
        allocation->next_on_host = on_host;
        on_host = allocation;
    }
    return allocation;
}

static Allocation *create_fresh(struct Context *context, size_t size_bytes, Residence residence)
{
    void *bytes = NULL;
    if (posix_memalign(&bytes, ALIGNMENT, size_bytes) != 0)
        return NULL;
    fill_with_garbage(bytes, size_bytes);
    return create(context, bytes, size_bytes, residence);
}

/* The address is aligned to 256 bytes and no more, and the bytes cross a multiple of 4 GiB if they
 * can. Slots are taken in turn, so that a freed address stays invalid for long. */
Allocation *allocation_on_device(struct Context *context, size_t size_bytes)
{
    static uint64_t slot;
    if (size_bytes > 8 * GIBIBYTE)
        return NULL;
    for (uint32_t tries = 0; slots[slot = (slot + 1) % ALLOCATION_LIMIT];) {
        if (++tries == ALLOCATION_LIMIT) {
            complain("the simulator holds only %d allocations", ALLOCATION_LIMIT);
            return NULL;
        }
    }
    Allocation *allocation = slots[slot] = create_fresh(context, size_bytes, ON_DEVICE);
    uint64_t bytes_below = (size_bytes / 2 / ALIGNMENT | 1) * ALIGNMENT;
    if (allocation)
        allocation->address = ((FIRST_SLOT + slot) << SLOT_BITS) + (4 * GIBIBYTE) - bytes_below;
    return allocation;
}

Allocation *allocation_pinned(struct Context *context, size_t size_bytes)
{
    return create_fresh(context, size_bytes, PINNED);
}

Allocation *allocation_registered(struct Context *context, void *bytes, size_t size_bytes)
{
    return create(context, bytes, size_bytes, REGISTERED);
}

void allocation_destroy(Allocation *allocation)
{
    if (allocation->residence == ON_DEVICE) {
        slots[slot_of(allocation->address)] = NULL;
    } else {
        Allocation **link = &on_host;
        while (*link != allocation)
            link = &(*link)->next_on_host;
        *link = allocation->next_on_host;
    }
    if (allocation->residence != REGISTERED)
        free(allocation->bytes);
    free(allocation->written);
    free(allocation->cached);
    free(allocation);
}

void allocation_destroy_all(const struct Context *context)
{
    for (size_t slot = 0; slot < ALLOCATION_LIMIT; slot++)
        if (slots[slot] && slots[slot]->context == context)
            allocation_destroy(slots[slot]);
    for (Allocation *each = on_host, *next = NULL; each; each = next) {
        next = each->next_on_host;
        if (each->context == context)
            allocation_destroy(each);
    }
}

Allocation *allocation_overlapping(const void *bytes, size_t size_bytes)
{
    uint64_t address = (uintptr_t)bytes;
    Allocation *each = on_host;
    while (each && address - each->address >= each->size_bytes &&
           each->address - address >= size_bytes)
        each = each->next_on_host;
    return each;
}

Allocation *allocation_near(uint64_t address)
{
    uint64_t slot = slot_of(address);
    return slot < ALLOCATION_LIMIT ? slots[slot] : allocation_overlapping((void *)address, 1);
}
