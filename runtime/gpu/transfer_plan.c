/* Each extent of the footprint is mirrored on the device byte for byte, so storages that overlap
 * on the host overlap there too. Only the touched part exists: a parameter's pointer may lie
 * before its allocation.
 *
 * Another thread may be writing the bytes that a loop skips. So an extent that it does not wholly
 * own is uploaded from a copy, and only the bytes that differ from the copy come back. Native
 * memory of unknown length is uploaded from a copy too, as only that can skip a page safely. */
#include "runtime/gpu/transfer_plan.h"

#include "ir/support/sizes.h"
#include "runtime/device.h"
#include "runtime/keep/kept_launch.h"
#include "runtime/support/copies.h"

#include <string.h>

enum { BUFFER_ALIGNMENT = 128 }; /* one memory transaction of a warp */

typedef struct Planner {
    Plan *plan;
    RuntimeDevice *device;
    const PlanRequest *request;
    int64_t *row_offsets;
    size_t *first_row; /* by ROWS parameter: its place in row_offsets */
    size_t row_count;
    uint64_t packed_bytes;
    size_t original_count, original_bytes;
    bool has_unsure; /* among the originals */
} Planner;

static const uint8_t *storage_of(const Planner *planner, const Span *span)
{
    if (span->flags & SPAN_ROW)
        return span->host;
    return planner->request->call.arguments[span->parameter].storage.address;
}

/* The first offset from `free_offset` at which the extent keeps its host alignment and, where that
 * allows, its first storage starts on a boundary that suits the device. */
static uint64_t aligned_offset(const Planner *planner, const Extent *extent, uint64_t free_offset)
{
    uint64_t alignment = extent->flags & SPAN_ROW ? PLAN_ROW_ALIGNMENT : BUFFER_ALIGNMENT;
    uintptr_t storage = (uintptr_t)storage_of(planner, extent->spans.items);
    uint64_t lead_bytes = (uintptr_t)extent->host - (storage - (storage % PLAN_HOST_ALIGNMENT));
    return free_offset + ((lead_bytes - free_offset) & (alignment - 1));
}

static uint64_t room_for(const Extent *extent)
{
    return extent->size_bytes + ((extent->flags & SPAN_COMPARED) != 0);
}

static Binding place_of(const Extent *extent, Binding place, const uint8_t *host)
{
    place.offset += (int64_t)((uintptr_t)host - (uintptr_t)extent->host);
    return place;
}

/* `original` is the extent's copy, or NULL. */
static void add_moves(MoveList *moves, const Extent *extent, Binding place, unsigned flag,
                      uint8_t *original)
{
    SpanList rest = extent->spans;
    for (Extent part; footprint_next_extent(&rest, flag, &part);) {
        Move move = {part.host, part.size_bytes, place_of(extent, place, part.host)};
        if (original && flag == SPAN_NEEDED)
            move.host = original + (part.host - extent->host);
        else if (original && extent->flags & SPAN_SPARSE)
            move.original = original + (part.host - extent->host);
        moves_add(moves, move);
    }
}

static bool needs_original(const Extent *extent)
{
    return extent->flags & SPAN_SPARSE ||
           (extent->flags & SPAN_UNSURE && extent->flags & SPAN_NEEDED);
}

/* Where the extent's copy will be, if it needs one. */
static uint8_t *place_original(Planner *planner, const Extent *extent)
{
    if (!needs_original(extent))
        return NULL;
    Piece *pieces = planner->plan->original_pieces.bytes;
    size_t offset_bytes = planner->original_bytes;
    SpanList rest = extent->spans;
    for (Extent part; footprint_next_extent(&rest, SPAN_NEEDED | SPAN_WRITTEN, &part);)
        pieces[planner->original_count++] =
            (Piece){part.host, part.size_bytes, offset_bytes + (size_t)(part.host - extent->host)};
    planner->has_unsure |= (extent->flags & SPAN_UNSURE) != 0;
    planner->original_bytes += extent->size_bytes;
    return (uint8_t *)planner->plan->originals.bytes + offset_bytes;
}

static void bind_extent(Planner *planner, const Extent *extent, Binding place)
{
    for (size_t index = 0; index < extent->spans.count; index++) {
        const Span *span = &extent->spans.items[index];
        Binding binding = place_of(extent, place, storage_of(planner, span));
        if (span->flags & SPAN_ROW)
            planner->row_offsets[planner->first_row[span->parameter] + span->row] = binding.offset;
        else
            planner->request->bindings[span->parameter] = binding;
    }
}

static void mirror_extent(Planner *planner, const Extent *extent, Binding place)
{
    bind_extent(planner, extent, place);
    uint8_t *original = place_original(planner, extent);
    add_moves(&planner->plan->uploads, extent, place, SPAN_NEEDED, original);
    add_moves(&planner->plan->downloads, extent, place, SPAN_WRITTEN, original);
}

static bool place_alone(Planner *planner, const Extent *extent, Diag *diag)
{
    Plan *plan = planner->plan;
    MemoryBlock block = {0};
    uint64_t offset = aligned_offset(planner, extent, 0);
    if (!pool_take(planner->device, offset + room_for(extent), &block, diag))
        return false;
    plan->blocks[plan->block_count++] = block;
    mirror_extent(planner, extent, (Binding){block.memory, (int64_t)offset});
    return true;
}

static bool may_wrap(const Planner *planner, const Extent *extent)
{
    Wrapping least = extent->flags & SPAN_WRITTEN ? WRAP_DENSE : WRAP_READ_ONLY;
    return plan_stands_alone(extent) && !(extent->flags & SPAN_NATIVE) &&
           planner->request->wrapping >= (extent->flags & SPAN_SPARSE ? WRAP_EVERYTHING : least);
}

/* Whole pages of the host's memory. */
typedef struct Pages {
    uint8_t *begin;
    uintptr_t end;
    DeviceMemory memory; /* none if they are too many for one buffer */
} Pages;

/* Buffers must not overlap, so one also takes the later extents that share a page with it. */
static bool wrap_pages(Planner *planner, Extent extent, SpanList rest, Pages *pages, Diag *diag)
{
    RuntimeDevice *device = planner->device;
    *pages = (Pages){.begin = extent.host - ((uintptr_t)extent.host % WRAP_ALIGNMENT)};
    bool written = false;
    do {
        if (!may_wrap(planner, &extent))
            continue;
        pages->end = size_round_up((uintptr_t)extent.host + extent.size_bytes, WRAP_ALIGNMENT);
        written |= (extent.flags & SPAN_WRITTEN) != 0;
    } while (footprint_next_extent(&rest, SPAN_ANY, &extent) &&
             (uintptr_t)extent.host < pages->end);

    size_t size_bytes = pages->end - (uintptr_t)pages->begin;
    if (size_bytes > device->traits.allocation_bytes)
        return true;
    if (!device->backend->queue->wrap(device->driver, pages->begin, size_bytes, written,
                                      &pages->memory, diag))
        return false;
    planner->plan->blocks[planner->plan->block_count++] = (MemoryBlock){.memory = pages->memory};
    planner->plan->wraps = true;
    return true;
}

static bool place_large_extents(Planner *planner, SpanList rest, Diag *diag)
{
    Pages pages = {0};
    for (Extent extent; footprint_next_extent(&rest, SPAN_ANY, &extent);) {
        bool wraps = may_wrap(planner, &extent);
        if (wraps && (uintptr_t)extent.host >= pages.end &&
            !wrap_pages(planner, extent, rest, &pages, diag))
            return false;
        if (wraps && pages.memory.handle) {
            Binding place = {pages.memory, extent.host - pages.begin};
            bind_extent(planner, &extent, place);
            add_moves(&planner->plan->publications, &extent, place, SPAN_WRITTEN, NULL);
        } else if (plan_stands_alone(&extent) && !place_alone(planner, &extent, diag)) {
            return false;
        }
    }
    return true;
}

static bool is_selected_rows(const PlanRequest *request, uint32_t parameter)
{
    return request->selected[parameter] &&
           request->call.module->parameters.items[parameter].kind == IR_PARAMETER_ROWS;
}

/* A table has at least one entry. */
static size_t offset_count(const PlanRequest *request, uint32_t parameter)
{
    if (!is_selected_rows(request, parameter))
        return 0;
    return size_max(request->call.arguments[parameter].rows.count, 1);
}

static bool reserve(Planner *planner, size_t span_count, Diag *diag)
{
    Plan *plan = planner->plan;
    size_t parameter_count = planner->request->call.module->parameters.count;
    for (uint32_t parameter = 0; parameter < parameter_count; parameter++)
        planner->row_count += offset_count(planner->request, parameter);
    Move *moves =
        SCRATCH_ARRAY(&plan->move_memory, Move, (2 * span_count) + 1 + parameter_count, diag);
    plan->blocks = SCRATCH_ARRAY(&plan->block_memory, MemoryBlock, parameter_count, diag);
    planner->row_offsets =
        SCRATCH_ARRAY(&plan->row_offsets, int64_t, planner->row_count + parameter_count, diag);
    if (!moves || !plan->blocks || !planner->row_offsets)
        return false;
    plan->uploads = (MoveList){.items = moves};
    plan->downloads = (MoveList){.items = moves + span_count + 1};
    plan->publications = (MoveList){.items = moves + (2 * span_count) + 1};
    planner->first_row = (size_t *)(planner->row_offsets + planner->row_count);
    memset(planner->row_offsets, 0, planner->row_count * sizeof(int64_t));
    return true;
}

static bool reserve_originals(Plan *plan, SpanList spans, Diag *diag)
{
    size_t count = 0;
    size_t size_bytes = 0;
    for (Extent extent; footprint_next_extent(&spans, SPAN_ANY, &extent);) {
        if (needs_original(&extent)) {
            count += extent.spans.count;
            size_bytes += extent.size_bytes;
        }
    }
    return SCRATCH_ARRAY(&plan->original_pieces, Piece, count, diag) &&
           SCRATCH_ARRAY(&plan->originals, uint8_t, size_bytes, diag);
}

static void bind_kept_rows(Planner *planner, uint32_t parameter, const Mirror *mirror)
{
    RuntimeRows rows = planner->request->call.arguments[parameter].rows;
    planner->request->bindings[parameter] = (Binding){mirror->block.memory, 0};
    for (size_t row = 0; row < rows.count; row++)
        planner->row_offsets[planner->first_row[parameter] + row] =
            kept_place(mirror, footprint_row(rows, row)).offset;
}

/* The tables of row offsets open the pack. */
static void place_row_offsets(Planner *planner)
{
    const PlanRequest *request = planner->request;
    DeviceMemory pack = planner->plan->pack.memory;
    size_t placed = 0;
    for (uint32_t parameter = 0; parameter < request->call.module->parameters.count; parameter++) {
        if (!is_selected_rows(request, parameter))
            continue;
        planner->first_row[parameter] = placed;
        request->bindings[parameter] = (Binding){pack, 0};
        request->bindings[parameter + 1] = (Binding){pack, (int64_t)(placed * sizeof(int64_t))};
        placed += offset_count(request, parameter);
        const Mirror *mirror = footprint_mirror(&request->call, parameter);
        if (mirror)
            bind_kept_rows(planner, parameter, mirror);
    }
    planner->packed_bytes = placed * sizeof(int64_t);
    if (placed)
        moves_add(&planner->plan->uploads,
                  (Move){(uint8_t *)planner->row_offsets, planner->packed_bytes, {pack, 0}});
}

/* Parameters past the limit share one buffer, so even an untouched one must be bound to it. */
static void bind_spilled(const Planner *planner)
{
    const PlanRequest *request = planner->request;
    const IrModule *module = request->call.module;
    for (uint32_t index = request->call.first_spilled; index < module->parameters.count; index++)
        if (request->selected[index] && planner->plan->pack.size_bytes &&
            module->parameters.items[index].kind != IR_PARAMETER_SCALAR)
            request->bindings[index].memory = planner->plan->pack.memory;
}

/* What is only read comes first, so that what is written goes back in one piece. */
static void pack_extents(Planner *planner, SpanList spans, bool measure_only)
{
    for (unsigned written = 0; written <= SPAN_WRITTEN; written += SPAN_WRITTEN) {
        SpanList rest = spans;
        for (Extent extent; footprint_next_extent(&rest, SPAN_ANY, &extent);) {
            if (plan_stands_alone(&extent) || (extent.flags & SPAN_WRITTEN) != written)
                continue;
            uint64_t offset = aligned_offset(planner, &extent, planner->packed_bytes);
            planner->packed_bytes = offset + room_for(&extent);
            if (!measure_only)
                mirror_extent(planner, &extent,
                              (Binding){planner->plan->pack.memory, (int64_t)offset});
        }
    }
}

static bool copy_originals(const Planner *planner, Diag *diag)
{
    Plan *plan = planner->plan;
    plan->holds_originals = planner->original_count > 0;
    if (!planner->has_unsure) {
        copies_gather(plan->originals.bytes, plan->original_pieces.bytes, planner->original_count);
        return true;
    }
    return copies_gather_readable(plan->originals.bytes, plan->original_pieces.bytes,
                                  planner->original_count) ||
           diag_fail(
               diag, DIAG_UNBOUNDED, NULL,
               "A GPU cannot use a pointer without a length where process_vm_readv is barred");
}

bool plan_build(Plan *plan, RuntimeDevice *device, const PlanRequest *request, Diag *diag)
{
    Planner planner = {.plan = plan, .device = device, .request = request};
    if (!footprint_build(&device->footprint, &request->call, request->selected, diag))
        return false;
    SpanList spans = device->footprint.spans;
    if (!reserve(&planner, spans.count, diag) || !reserve_originals(plan, spans, diag))
        return false;

    planner.packed_bytes = planner.row_count * sizeof(int64_t);
    pack_extents(&planner, spans, true);
    if (planner.packed_bytes && !pool_take(device, planner.packed_bytes, &plan->pack, diag))
        return false;
    bind_spilled(&planner);
    place_row_offsets(&planner);
    pack_extents(&planner, spans, false);

    return place_large_extents(&planner, spans, diag) && copy_originals(&planner, diag);
}

void plan_clear(Plan *plan, RuntimeDevice *device)
{
    if (plan->holds_originals)
        scratch_rest(&plan->originals);
    plan->holds_originals = plan->wraps = false;
    pool_give_back(device, &plan->pack);
    while (plan->block_count) {
        MemoryBlock *block = &plan->blocks[--plan->block_count];
        if (block->size_bytes)
            pool_give_back(device, block);
        else
            device->backend->release(device->driver, block->memory);
    }
}

void plan_release(Plan *plan)
{
    scratch_release(&plan->move_memory);
    scratch_release(&plan->block_memory);
    scratch_release(&plan->row_offsets);
    scratch_release(&plan->originals);
    scratch_release(&plan->original_pieces);
}
