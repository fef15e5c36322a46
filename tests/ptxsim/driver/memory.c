/* Allocating and freeing. */
#include "tests/ptxsim/driver/driver.h"

enum { HOST_ALLOCATION_FLAGS = 7, REGISTRATION_FLAGS = 3 };

static Result count_allocation(const Allocation *allocation)
{
    if (!allocation)
        return ERROR_OUT_OF_MEMORY;
    ptxsim.allocations++;
    ptxsim.live_objects++;
    return SUCCESS;
}

static Result release(const Call *call, uint64_t address, Residence residence)
{
    Allocation *allocation = allocation_near(address);
    if (!allocation || allocation->address != address || allocation->residence != residence)
        return refuse(ERROR_INVALID_VALUE, "0x%lx starts no allocation of this kind", address);
    trace("free %lu %s bytes", allocation->size_bytes,
          residence == ON_DEVICE ? "device" : "pinned");
    wait_to_free(allocation->context, allocation, "memory is freed under a queued copy");
    if (residence == ON_DEVICE)
        allocation->context->allocated_bytes -= allocation->size_bytes;
    allocation_destroy(allocation);
    ptxsim.live_objects--;
    return call->result ? call->result : call->context->error;
}

Result cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    *free_bytes = free_bytes_in(call.context);
    *total_bytes = ptxsim.memory_bytes;
    return SUCCESS;
}

Result cuMemAlloc_v2(uint64_t *address, size_t size_bytes)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!size_bytes)
        return refuse(ERROR_INVALID_VALUE, "no bytes");
    trace("allocate %zu device bytes", size_bytes);
    if (size_bytes > free_bytes_in(call.context))
        return ERROR_OUT_OF_MEMORY;
    const Allocation *allocation = allocation_on_device(call.context, size_bytes);
    if (allocation) {
        call.context->allocated_bytes += size_bytes;
        *address = allocation->address;
    }
    return count_allocation(allocation);
}

Result cuMemFree_v2(uint64_t address)
{
    BEGIN_CALL(NEEDS_CONTEXT | ENDS_SOMETHING);
    return address ? release(&call, address, ON_DEVICE) : call.result;
}

Result cuMemHostAlloc(void **bytes, size_t size_bytes, unsigned flags)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!size_bytes || flags > HOST_ALLOCATION_FLAGS)
        return refuse(ERROR_INVALID_VALUE, "no bytes, or unknown flags");
    trace("allocate %zu pinned bytes", size_bytes);
    const Allocation *allocation = allocation_pinned(call.context, size_bytes);
    if (allocation)
        *bytes = allocation->bytes;
    return count_allocation(allocation);
}

Result cuMemFreeHost(void *bytes)
{
    BEGIN_CALL(NEEDS_CONTEXT | ENDS_SOMETHING);
    return release(&call, (uintptr_t)bytes, PINNED);
}

Result cuMemHostRegister_v2(void *bytes, size_t size_bytes, unsigned flags)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!bytes || !size_bytes || flags > REGISTRATION_FLAGS)
        return refuse(ERROR_INVALID_VALUE, "no bytes, or unknown flags");
    if (allocation_overlapping(bytes, size_bytes))
        return refuse(ERROR_HOST_MEMORY_ALREADY_REGISTERED, "some of the bytes are pinned already");
    return count_allocation(allocation_registered(call.context, bytes, size_bytes));
}

Result cuMemHostUnregister(void *bytes)
{
    BEGIN_CALL(NEEDS_CONTEXT | ENDS_SOMETHING);
    return release(&call, (uintptr_t)bytes, REGISTERED);
}

Result cuMemHostGetDevicePointer_v2(uint64_t *address, void *bytes, unsigned flags)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (flags || !allocation_overlapping(bytes, 1))
        return refuse(ERROR_INVALID_VALUE, "unknown flags, or memory that is not pinned");
    *address = (uintptr_t)bytes;
    return SUCCESS;
}
