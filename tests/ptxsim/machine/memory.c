/* Loads, stores and atomics. The lanes of a warp mostly stay within one allocation or state space,
 * so their least and greatest addresses are checked for them all. Failing that, each lane is
 * checked alone. */
#include "tests/ptxsim/machine/arithmetic.h"
#include "tests/ptxsim/machine/machine.h"

enum { SECTOR_BYTES = 32 };

/* An allocation, or one of the other state spaces. */
typedef struct Region {
    Space space;
    uint64_t address, size_bytes;
    uint8_t *bytes;
    uint64_t lane_stride_bytes; /* each lane has local memory of its own */
    Allocation *allocation;
} Region;

/* One instruction's access of memory. */
typedef struct Request {
    const Instruction *instruction;
    const Warp *warp;
    AccessKind kind;
    uint32_t size_bytes;
    Row addresses;
    Row pointers;          /* found: where each lane's bytes are on the host */
    uint32_t shared_lanes; /* found: those whose bytes are in shared memory */
} Request;

ROW_HELPER Region region_near(const Request *request, uint64_t address)
{
    const Module *module = machine.module;
    Space space = request->instruction->space;
    uint64_t start = SPACE_START;
    if (space == SPACE_GENERIC) {
        uint64_t window = (address - window_of(SPACE_GENERIC)) >> 32;
        space = window >= SPACE_SHARED && window <= SPACE_PARAMETER ? (Space)window : SPACE_GLOBAL;
        start += window_of(space);
    }
    switch (space) {
    case SPACE_SHARED:
        return (Region){space, start, machine.shared_bytes, machine.shared};
    case SPACE_LOCAL:
        return (Region){space, start, module->frame_bytes, request->warp->frames,
                        module->frame_bytes};
    case SPACE_CONSTANT:
        return (Region){space, start, module->constant_bytes, module->constant_space};
    case SPACE_PARAMETER:
        return (Region){space, start, machine.launch->function->parameter_bytes,
                        machine.launch->parameters};
    default: {
        Allocation *allocation = allocation_near(address);
        if (!allocation)
            return (Region){space};
        return (Region){space, allocation->address, allocation->size_bytes, allocation->bytes,
                        0,     allocation};
    }
    }
}

static bool allows(Space space, AccessKind kind)
{
    return kind == ACCESS_READ || space == SPACE_GLOBAL || space == SPACE_SHARED ||
           (space == SPACE_LOCAL && kind == ACCESS_WRITE);
}

static bool holds(const Region *region, uint64_t address, uint32_t size_bytes)
{
    uint64_t offset = address - region->address;
    return offset < region->size_bytes && size_bytes <= region->size_bytes - offset;
}

static Culprit culprit_in(const Request *request, uint32_t lane)
{
    return blame(request->instruction, request->warp, lane);
}

static _Noreturn void reject(const Request *request, uint32_t lane)
{
    Culprit culprit = culprit_in(request, lane);
    uint64_t address = request->addresses.lane[lane];
    Region region = region_near(request, address);
    if (address % request->size_bytes)
        trap(ERROR_MISALIGNED_ADDRESS, culprit, "%u bytes at misaligned address 0x%lx",
             request->size_bytes, address);
    if (region.space == SPACE_GLOBAL && !region.allocation)
        trap(ERROR_ILLEGAL_ADDRESS, culprit, "global address 0x%lx is in no allocation", address);
    if (!holds(&region, address, request->size_bytes))
        trap(ERROR_ILLEGAL_ADDRESS, culprit, "%u bytes at offset %ld of %s of %lu",
             request->size_bytes, (int64_t)(address - region.address),
             region.allocation ? "an allocation" : "a state space", region.size_bytes);
    trap(ERROR_INVALID_ADDRESS_SPACE, culprit, "the state space does not allow this");
}

static Range range_of(const Request *request, const Region *region, uint32_t lane)
{
    uint64_t offset = request->addresses.lane[lane] - region->address;
    return (Range){offset, offset + request->size_bytes};
}

/* Whether the lanes access every byte from their first to their last. */
ROW_HELPER bool has_no_gaps(const Request *request, uint32_t lanes, Range hull)
{
    if (hull.end - hull.start == request->size_bytes)
        return true;
    Words consecutive = ((Words)LANE_NUMBERS * request->size_bytes) + request->addresses.lane[0];
    return lanes == ALL_LANES && !LANES_WHERE(request->addresses.all != consecutive);
}

ROW_HELPER void record_global(const Request *request, const Region *region, uint32_t lanes,
                              Range hull)
{
    touch_allocation(region->allocation, hull, request->kind);
    if (!machine.module->has_non_coherent_load ||
        (request->kind == ACCESS_READ && !(request->instruction->flags & FLAG_NON_COHERENT)))
        return;
    if (has_no_gaps(request, lanes, hull)) {
        check_coherence(culprit_in(request, first_lane(lanes)), region->allocation, hull,
                        request->kind);
        return;
    }
    EACH_LANE (lane, lanes)
        check_coherence(culprit_in(request, lane), region->allocation,
                        range_of(request, region, lane), request->kind);
}

/* False, having done nothing, unless all the lanes' accesses are valid and in one region. */
ROW_FUNCTION static bool locate_together(Request *request, uint32_t lanes)
{
    Words addresses = IS_IN(lanes, Words) ? request->addresses.all
                                          : (Words)request->addresses.lane[first_lane(lanes)];
    uint64_t least = __builtin_reduce_min(addresses), greatest = __builtin_reduce_max(addresses);
    Region region = region_near(request, least);
    if ((__builtin_reduce_or(addresses) & (request->size_bytes - 1)) ||
        !holds(&region, least, request->size_bytes) ||
        !holds(&region, greatest, request->size_bytes) || !allows(region.space, request->kind))
        return false;

    Words pointers = addresses + ((uintptr_t)region.bytes - region.address);
    if (region.lane_stride_bytes)
        pointers += (Words)LANE_NUMBERS * region.lane_stride_bytes;
    request->pointers.all = IS_IN(lanes, Words) ? pointers : request->pointers.all;
    if (region.allocation)
        record_global(
            request, &region, lanes,
            (Range){least - region.address, greatest - region.address + request->size_bytes});
    if (region.space != SPACE_SHARED)
        return true;
    request->shared_lanes |= lanes;
    EACH_LANE (lane, ptxsim.races ? lanes : 0)
        check_race(culprit_in(request, lane), request->warp->epoch,
                   range_of(request, &region, lane), request->kind);
    return true;
}

static void count_traffic(const Request *request, uint32_t lanes)
{
    Launch *launch = machine.launch;
    Space space = request->instruction->space;
    uint64_t count = __builtin_popcount(lanes);
    if (space == SPACE_LOCAL)
        launch->local_accesses += count;
    if (space != SPACE_GLOBAL && space != SPACE_GENERIC)
        return;
    launch->global_bytes += count * request->size_bytes;
    launch->global_atomics += request->kind == ACCESS_ATOMIC ? count : 0;
    Row sectors = {.all = request->addresses.all / SECTOR_BYTES};
    for (; lanes; launch->sectors++)
        lanes &= LANES_WHERE(sectors.all != sectors.lane[first_lane(lanes)]);
}

ROW_HELPER void locate(Request *request, const Instruction *instruction, const Warp *warp,
                       uint32_t lanes, AccessKind kind, Operand base)
{
    request->instruction = instruction;
    request->warp = warp;
    request->kind = kind;
    request->size_bytes = type_info[instruction->type].bits / 8 * instruction->vector_length;
    request->addresses.all = (row_of(warp, base)->all + (uint64_t)(int64_t)instruction->offset) &
                             (instruction->space == SPACE_SHARED ? UINT32_MAX : UINT64_MAX);
    request->pointers.all = 0;
    request->shared_lanes = 0;
    if (counts_traffic())
        count_traffic(request, lanes);
    if (locate_together(request, lanes))
        return;
    EACH_LANE (lane, lanes)
        if (!locate_together(request, 1U << lane))
            reject(request, lane);
}

ROW_HELPER uint64_t read_bytes(uint64_t pointer, size_t size_bytes)
{
    uint64_t value = 0;
    memcpy(&value, (const void *)pointer, size_bytes);
    return value;
}

static uint64_t widen(const Instruction *load, uint64_t value)
{
    uint64_t sign = type_info[load->type].sign;
    return ((value ^ sign) - sign) & load->result_mask;
}

ROW_HELPER void load(const Instruction *instruction, Warp *warp, uint32_t lanes, size_t each_bytes)
{
    Request request;
    locate(&request, instruction, warp, lanes, ACCESS_READ, instruction->operands[1]);
    warp->has_polled |= (instruction->flags & (FLAG_VOLATILE | ORDERING_FLAGS)) != 0;
    uint64_t sign = type_info[instruction->type].sign, mask = instruction->result_mask;
    for (uint32_t index = 0; index < instruction->elements.count; index++) {
        Row *row = &warp->registers[instruction->elements.items[index]];
        EACH_LANE (lane, lanes) {
            uint64_t value =
                read_bytes(request.pointers.lane[lane] + (index * each_bytes), each_bytes);
            row->lane[lane] = ((value ^ sign) - sign) & mask;
        }
    }
}

ROW_HELPER void store(const Instruction *instruction, Warp *warp, uint32_t lanes, size_t each_bytes)
{
    Request request;
    locate(&request, instruction, warp, lanes, ACCESS_WRITE, instruction->operands[0]);
    for (uint32_t index = 0; index < instruction->elements.count; index++) {
        const Row *row = row_of(warp, instruction->elements.items[index]);
        EACH_LANE (lane, lanes)
            memcpy((void *)(request.pointers.lane[lane] + (index * each_bytes)), &row->lane[lane],
                   each_bytes);
    }
}

/* The lanes go in a seeded order. */
ROW_HELPER void update(const Instruction *instruction, Warp *warp, uint32_t lanes,
                       size_t size_bytes)
{
    size_t first = instruction->opcode == OP_ATOMIC; /* red has no result */
    Row *result = &warp->registers[first ? instruction->operands[0] : REGISTER_SINK];
    Request request;
    locate(&request, instruction, warp, lanes, ACCESS_ATOMIC, instruction->operands[first]);
    uint32_t order = next_random() % WARP_LANES;
    for (uint32_t turn = 0; turn < WARP_LANES; turn++) {
        uint32_t lane = turn ^ order;
        if (!(lanes >> lane & 1))
            continue;
        uint64_t old = read_bytes(request.pointers.lane[lane], size_bytes);
        uint64_t value = compute_atomic(
            instruction, request.shared_lanes >> lane & 1 ? SPACE_SHARED : SPACE_GLOBAL, old,
            read_operand(instruction, warp, first + 1, lane),
            read_operand(instruction, warp, first + 2, lane));
        memcpy((void *)request.pointers.lane[lane], &value, size_bytes);
        result->lane[lane] = old;
        warp->has_polled |= value == old;
    }
}

/* A handler for each size, in which moving the bytes is one machine instruction. */
#define WITH_SIZE(action, bytes)                                                          \
    ROW_FUNCTION static void action##_##bytes(const Instruction *instruction, Warp *warp, \
                                              uint32_t lanes)                             \
    {                                                                                     \
        action(instruction, warp, lanes, bytes);                                          \
    }
#define WITH_EACH_SIZE(action)                    \
    WITH_SIZE(action, 1)                          \
    WITH_SIZE(action, 2)                          \
    WITH_SIZE(action, 4)                          \
    WITH_SIZE(action, 8)                          \
    static Handler *const action##_handlers[] = { \
        [1] = action##_1, [2] = action##_2, [4] = action##_4, [8] = action##_8};
WITH_EACH_SIZE(load)
WITH_EACH_SIZE(store)
WITH_EACH_SIZE(update)

/* Every thread starts with these. The address is a constant, so all lanes get the same value. */
ROW_FUNCTION static void load_parameter(const Instruction *instruction, Warp *warp, uint32_t lanes)
{
    const TypeInfo *type = &type_info[instruction->type];
    uint64_t offset = read_operand(instruction, warp, 1, 0) + instruction->offset - SPACE_START;
    uint32_t size_bytes = type->bits / 8;
    Region region = {.size_bytes = machine.launch->function->parameter_bytes};
    if ((offset & (size_bytes - 1)) || !holds(&region, offset, size_bytes)) {
        load_handlers[size_bytes](instruction, warp, lanes); /* to reject it */
        return;
    }
    uint64_t value = read_bytes((uintptr_t)machine.launch->parameters + offset, sizeof value);
    Row *row = &warp->registers[instruction->elements.items[0]];
    row->all = IS_IN(lanes, Words) ? (Words)widen(instruction, value & type->mask) : row->all;
}

Handler *memory_handler(const Instruction *instruction)
{
    uint32_t size_bytes = type_info[instruction->type].bits / 8;
    if (instruction->opcode == OP_STORE)
        return store_handlers[size_bytes];
    if (instruction->opcode != OP_LOAD)
        return update_handlers[size_bytes];
    if (instruction->space == SPACE_PARAMETER && instruction->operands[1] < 0 &&
        instruction->vector_length == 1)
        return load_parameter;
    return load_handlers[size_bytes];
}
