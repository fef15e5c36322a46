/* The guard, asked about each chunk, says what that chunk touches. A large extent is streamed if
 * the chunks divide it among themselves: exactly where it is written, since they are on the device
 * at once, and with little repetition where it is only read. Any other extent, such as a lookup
 * table or a histogram, stays on the device for the whole loop. */
#include "runtime/gpu/streaming.h"

#include "ir/support/sizes.h"

#define CHUNK_BYTES MIB(6)

enum {
    LEAST_CHUNKS = 3,
    ITERATIONS_PER_UNIT = 1024,         /* a smaller chunk leaves the device partly idle */
    CHUNK_ALIGNMENT = 1024,             /* in iterations; keeps vectors and transactions whole */
    CHUNKS_IN_MEMORY = 4 * QUEUE_COUNT, /* the rest is for extents that cannot be streamed */
};

typedef struct Stream {
    Extent extent;
    IrByteRange covered; /* the host addresses that the chunks so far span */
    uint64_t moved_bytes;
    bool divides;
} Stream;

typedef struct Streams {
    Stream *items;
    size_t count;
    uint64_t size_bytes;
    bool fit; /* all extents, at once */
} Streams;

static uint64_t free_bytes(const RuntimeDevice *device)
{
    return device->memory.limit_bytes - device->memory.used_bytes;
}

/* What a loop that may fault writes is withheld on the device. So streaming it saves no room, and
 * helps only with an upload; and the copy that sparse results are compared with would be gone. */
static void drop_most_written(Streams *streams, uint64_t room_bytes)
{
    size_t kept = 0;
    for (size_t index = 0; index < streams->count; index++) {
        const Extent *extent = &streams->items[index].extent;
        bool is_withheld = extent->flags & SPAN_WRITTEN && streams->fit &&
                           (extent->flags & (SPAN_NEEDED | SPAN_SPARSE)) == SPAN_NEEDED &&
                           extent->size_bytes <= room_bytes;
        room_bytes -= is_withheld ? extent->size_bytes : 0;
        if (is_withheld || !(extent->flags & SPAN_WRITTEN))
            streams->items[kept++] = streams->items[index];
        else
            streams->size_bytes -= extent->size_bytes;
    }
    streams->count = kept;
}

static bool find_candidates(Launch *launch, Streams *streams, Diag *diag)
{
    RuntimeDevice *device = launch->program->device;
    streams->items =
        SCRATCH_ARRAY(&device->streams, Stream, launch->call.module->parameters.count, diag);
    if (!streams->items || !footprint_build(&device->footprint, &launch->call, NULL, diag))
        return false;
    uint64_t total_bytes = 0;
    uint64_t largest_bytes = 0;
    SpanList rest = device->footprint.spans;
    for (Extent extent; footprint_next_extent(&rest, SPAN_ANY, &extent);) {
        total_bytes += extent.size_bytes;
        if (!plan_stands_alone(&extent))
            continue;
        streams->items[streams->count++] = (Stream){.extent = extent, .divides = true};
        streams->size_bytes += extent.size_bytes;
        largest_bytes = size_max(largest_bytes, extent.size_bytes);
    }
    /* The driver, the display and other programs hold some of the memory. */
    streams->fit = total_bytes <= free_bytes(device) / 2 &&
                   largest_bytes <= device->traits.allocation_bytes / 2;
    if (launch_may_stop(launch))
        drop_most_written(streams, device->traits.allocation_bytes);
    return true;
}

static uint64_t size_chunk(const Launch *launch, const Streams *streams)
{
    const RuntimeDevice *device = launch->program->device;
    double iterations_per_byte = (double)launch->count / (double)streams->size_bytes;
    double room_bytes =
        (double)size_min(free_bytes(device), device->traits.allocation_bytes) / CHUNKS_IN_MEMORY;
    double iterations = iterations_per_byte * (double)CHUNK_BYTES;
    double filling = (double)device->info.compute_units * ITERATIONS_PER_UNIT;
    if (iterations < filling)
        iterations = filling;
    if (iterations > iterations_per_byte * room_bytes)
        iterations = iterations_per_byte * room_bytes;
    if (iterations >= (double)launch->count)
        return launch->count;
    uint64_t whole = size_max((uint64_t)iterations, 1);
    /* The guard would give all of a row that is split to both chunks. */
    if (device->row_iterations)
        return size_max(whole / device->row_iterations, 1) * device->row_iterations;
    return whole < CHUNK_ALIGNMENT ? whole : whole - (whole % CHUNK_ALIGNMENT);
}

static void add_chunk(Stream *stream, const Call *call)
{
    IrByteRange touched = {0};
    for (size_t index = 0; index < stream->extent.spans.count; index++) {
        uint32_t parameter = stream->extent.spans.items[index].parameter;
        const RuntimeStorage *storage = &call->arguments[parameter].storage;
        IrByteRange range = call->module->parameters.items[parameter].kind == IR_PARAMETER_TABLE
                                ? (IrByteRange){0, storage->size_bytes}
                                : footprint_touched(&call->accesses[parameter]);
        uintptr_t base = (uintptr_t)storage->address;
        if (!range_is_empty(range))
            touched = range_join(touched, (IrByteRange){base + range.begin, base + range.end});
    }
    bool overlaps = touched.begin < stream->covered.end && stream->covered.begin < touched.end;
    stream->moved_bytes += touched.end - touched.begin;
    stream->covered = range_join(stream->covered, touched);
    if (stream->extent.flags & SPAN_WRITTEN
            ? overlaps
            : stream->moved_bytes > stream->extent.size_bytes / 2 * 3)
        stream->divides = false;
}

/* Returns the size of the extents that the chunks divide. */
static uint64_t try_chunks(Launch *launch, Streams *streams, uint64_t chunk_iterations)
{
    uint64_t divided_bytes = streams->size_bytes;
    for (uint64_t done = 0; done < launch->count && divided_bytes; done += chunk_iterations) {
        launch_focus(launch, done, size_min(chunk_iterations, launch->count - done));
        for (Stream *stream = streams->items; stream < streams->items + streams->count; stream++) {
            if (!stream->divides)
                continue;
            add_chunk(stream, &launch->call);
            if (!stream->divides)
                divided_bytes -= stream->extent.size_bytes;
        }
    }
    launch_focus(launch, 0, launch->count);
    return divided_bytes;
}

/* A chunk that does not fit its staging, both ways, would keep its queue waiting. */
static bool overlap_pays(uint64_t divided_bytes, uint64_t whole_chunks)
{
    return divided_bytes > CHUNK_BYTES && divided_bytes / whole_chunks <= STAGING_BYTES / 2;
}

bool streaming_choose(Launch *launch, Streaming *streaming, Diag *diag)
{
    Streams streams = {0};
    *streaming = (Streaming){0};
    if (!find_candidates(launch, &streams, diag))
        return false;
    if (!streams.count || (streams.fit && launch->program->device->traits.shares_host_memory))
        return true;
    uint64_t iterations = launch_whole_groups(launch, size_chunk(launch, &streams));
    if (streams.fit && iterations > launch->count / LEAST_CHUNKS)
        return true;
    uint64_t divided_bytes = try_chunks(launch, &streams, iterations);
    if (streams.fit ? !overlap_pays(divided_bytes, launch->count / iterations) : !divided_bytes)
        return true;

    for (const Stream *stream = streams.items; stream < streams.items + streams.count; stream++) {
        if (!stream->divides)
            continue;
        for (size_t index = 0; index < stream->extent.spans.count; index++)
            launch->program->selected[stream->extent.spans.items[index].parameter] = false;
        if (stream->extent.flags & SPAN_WRITTEN)
            streaming->written_bytes += stream->extent.size_bytes;
    }
    streaming->chunk_iterations = iterations;
    return true;
}
