/* Copies and fills. Pinned memory is read or written when the command runs. Pageable memory is
 * read at once, and a copy to it waits for its stream. */
#include "tests/ptxsim/driver/driver.h"

/* Both complain and return false if the bytes overrun an allocation. */
static bool find_on_device(uint64_t address, size_t size_bytes, Place *place)
{
    Allocation *allocation = allocation_near(address);
    if (!allocation || allocation->residence != ON_DEVICE ||
        !allocation_holds(allocation, address, size_bytes)) {
        refuse(ERROR_INVALID_VALUE, "%zu bytes at 0x%lx are not within an allocation", size_bytes,
               address);
        return false;
    }
    *place = (Place){allocation->bytes + (address - allocation->address), allocation};
    return true;
}

static bool find_on_host(const void *bytes, size_t size_bytes, Place *place)
{
    *place = (Place){(uint8_t *)bytes, allocation_overlapping(bytes, size_bytes)};
    if (!place->allocation)
        note_warning("a copy uses pageable memory, so it overlaps nothing");
    else if (!allocation_holds(place->allocation, (uintptr_t)bytes, size_bytes))
        return !refuse(ERROR_INVALID_VALUE, "the copy overruns pinned memory");
    return true;
}

static const char *describe(Place place)
{
    return place.allocation ? "pinned" : "pageable";
}

static Result upload(const Context *context, uint64_t to, const void *from, size_t size_bytes,
                     Stream *stream)
{
    Command copy = {COMMAND_COPY, .size_bytes = size_bytes};
    if (!(stream = find_stream(context, stream)))
        return ERROR_INVALID_HANDLE;
    if (!size_bytes)
        return SUCCESS;
    if (!find_on_device(to, size_bytes, &copy.to) || !find_on_host(from, size_bytes, &copy.from))
        return ERROR_INVALID_VALUE;
    trace("upload %zu %s bytes in stream %u", size_bytes, describe(copy.from), stream->number);
    if (!copy.from.allocation)
        copy.from.bytes = copy.owned = memcpy(allocate_zeroed(size_bytes, 1), from, size_bytes);
    ptxsim.copies++;
    ptxsim.work.moved_bytes += size_bytes;
    return enqueue(stream, copy);
}

static Result then_wait(Result result, Stream *stream)
{
    if (result)
        return result;
    count_wait(stream->context, false);
    run_until(mark_end_of(stream));
    return stream->context->error;
}

static Result download(const Context *context, void *to, uint64_t from, size_t size_bytes,
                       Stream *stream, bool waits)
{
    Command copy = {COMMAND_COPY, .size_bytes = size_bytes};
    if (!(stream = find_stream(context, stream)))
        return ERROR_INVALID_HANDLE;
    if (!size_bytes)
        return SUCCESS;
    if (!find_on_device(from, size_bytes, &copy.from) || !find_on_host(to, size_bytes, &copy.to))
        return ERROR_INVALID_VALUE;
    trace("download %zu %s bytes in stream %u", size_bytes, describe(copy.to), stream->number);
    ptxsim.copies++;
    ptxsim.work.moved_bytes += size_bytes;
    Result result = enqueue(stream, copy);
    return waits || !copy.to.allocation ? then_wait(result, stream) : result;
}

Result cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t size_bytes, Stream *stream)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    return upload(call.context, to, from, size_bytes, stream);
}

Result cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t size_bytes, Stream *stream)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    return download(call.context, to, from, size_bytes, stream, false);
}

Result cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size_bytes)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    return then_wait(upload(call.context, to, from, size_bytes, NULL),
                     call.context->default_stream);
}

Result cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size_bytes)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    return download(call.context, to, from, size_bytes, NULL, true);
}

Result cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t size_bytes, Stream *stream)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    Command copy = {COMMAND_COPY, .size_bytes = size_bytes};
    if (!(stream = find_stream(call.context, stream)))
        return ERROR_INVALID_HANDLE;
    if (!size_bytes)
        return SUCCESS;
    if (!find_on_device(to, size_bytes, &copy.to) || !find_on_device(from, size_bytes, &copy.from))
        return ERROR_INVALID_VALUE;
    trace("copy %zu bytes in stream %u", size_bytes, stream->number);
    ptxsim.copies++;
    return enqueue(stream, copy);
}

Result cuMemsetD8Async(uint64_t to, uint8_t value, size_t size_bytes, Stream *stream)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    Command fill = {COMMAND_FILL, .size_bytes = size_bytes, .fill = value};
    if (!(stream = find_stream(call.context, stream)))
        return ERROR_INVALID_HANDLE;
    if (!size_bytes)
        return SUCCESS;
    if (!find_on_device(to, size_bytes, &fill.to))
        return ERROR_INVALID_VALUE;
    trace("fill %zu bytes in stream %u", size_bytes, stream->number);
    return enqueue(stream, fill);
}
