/* Warp emulation, for a device that has none. A shuffle or a ballot becomes a write to shared
 * memory, a barrier for the warp, and a read. Each kind is double-buffered, so that a quick lane
 * cannot overwrite what a slow one has yet to read, and one barrier is enough. */
#include "ir/group/cut.h"

enum { LANES = IR_GPU_WARP_SIZE, WORD_BYTES = sizeof(int32_t), BUFFERS = 2 };

/* The words that an item keeps. */
enum { SHUFFLE_BUFFER, BALLOT_BUFFER, THIS_BUFFER_VOTES, OTHER_BUFFER_VOTES, STATE_WORDS };

typedef struct Emulation {
    IrFunction *function;
    uint32_t warp_count;
    IrRef state; /* a slot, which is promoted afterwards */
} Emulation;

static uint32_t count_warps(const IrFunction *function)
{
    return (ir_group_geometry(function->module).size + LANES - 1) / LANES;
}

/* A word for each warp and buffer. They come first. */
static uint32_t ballot_bytes(uint32_t warp_count)
{
    return (BUFFERS * warp_count * WORD_BYTES + IR_GROUP_ALIGNMENT - 1) & -IR_GROUP_ALIGNMENT;
}

uint32_t group_exchange_bytes(const IrFunction *function)
{
    uint32_t warp_count = count_warps(function);
    if (ir_contains(function, IR_SHUFFLE))
        return ballot_bytes(warp_count) + (BUFFERS * warp_count * LANES * WORD_BYTES);
    return ir_contains(function, IR_BALLOT) ? ballot_bytes(warp_count) : 0;
}

/* Moves the kernel's own arrays up. The room starts as zeros, as they do. */
static void make_room(IrFunction *function, uint32_t size_bytes)
{
    IR_EACH_OP (function, IR_GROUP, question) {
        if (ir_value(function, question)->immediate != IR_GROUP_MEMORY)
            continue;
        IrBuilder builder = ir_builder_before(function, question);
        ir_replace(function, question, ir_offset(&builder, group_memory(&builder), size_bytes));
    }
    IrGroupGeometry geometry = ir_group_geometry(function->module);
    group_set_shared_bytes(function, geometry.shared_bytes + size_bytes,
                           geometry.zeroed_bytes + size_bytes);
}

static IrRef own_word(const Emulation *emulation, IrBuilder *builder, int64_t word)
{
    return ir_offset(builder, emulation->state, word * WORD_BYTES);
}

static IrRef get(const Emulation *emulation, IrBuilder *builder, uint32_t word)
{
    return ir_load(builder, IR_I32, own_word(emulation, builder, word), WORD_BYTES);
}

static void set(const Emulation *emulation, IrBuilder *builder, uint32_t word, IrRef value)
{
    ir_store(builder, own_word(emulation, builder, word), value, WORD_BYTES);
}

static IrRef item_of(IrBuilder *builder)
{
    return ir_insert(builder, IR_GROUP, IR_I32, IR_GROUP_ITEM, 0, NULL);
}

/* The state word `buffer` holds the current buffer's offset in words. The address is computed anew
 * after the barrier, so that only numbers are kept across it. */
static IrRef shared_word(const Emulation *emulation, IrBuilder *builder, uint32_t first_byte,
                         uint32_t buffer, IrRef index)
{
    IrRef words = ir_offset(builder, group_memory(builder), IR_GROUP_RESERVED_BYTES + first_byte);
    return ir_element(builder, words,
                      ir_binary(builder, IR_ADD, get(emulation, builder, buffer), index),
                      WORD_BYTES);
}

static void swap_buffers(const Emulation *emulation, IrBuilder *builder, uint32_t buffer,
                         uint32_t word_count)
{
    set(emulation, builder, buffer,
        ir_with_constant(builder, IR_XOR, get(emulation, builder, buffer), word_count));
}

static IrRef cell_of(const Emulation *emulation, IrBuilder *builder, IrRef item)
{
    return shared_word(emulation, builder, ballot_bytes(emulation->warp_count), SHUFFLE_BUFFER,
                       item);
}

static IrRef shuffle(const Emulation *emulation, IrBuilder *builder, IrRef value, IrRef lane)
{
    ir_store(builder, cell_of(emulation, builder, item_of(builder)), value, WORD_BYTES);
    ir_insert(builder, IR_BARRIER, IR_VOID, IR_BARRIER_WARP, 0, NULL);
    IrRef source =
        ir_binary(builder, IR_OR, ir_with_constant(builder, IR_AND, item_of(builder), -LANES),
                  ir_with_constant(builder, IR_AND, lane, LANES - 1));
    IrRef received = ir_load(builder, IR_I32, cell_of(emulation, builder, source), WORD_BYTES);
    swap_buffers(emulation, builder, SHUFFLE_BUFFER, emulation->warp_count * LANES);
    return received;
}

static IrRef votes_of_warp(const Emulation *emulation, IrBuilder *builder)
{
    return shared_word(emulation, builder, 0, BALLOT_BUFFER,
                       ir_with_constant(builder, IR_UDIV, item_of(builder), LANES));
}

/* A vote flips the lane's bit, and the result is what changed since the word was last read. So
 * nothing needs clearing, and a lane that has ended has no vote. */
static IrRef ballot(const Emulation *emulation, IrBuilder *builder, IrRef vote, bool yields)
{
    IrRef bit = ir_binary(builder, IR_SHL, ir_unary(builder, IR_ZEXT, IR_I32, vote),
                          ir_with_constant(builder, IR_AND, item_of(builder), LANES - 1));
    ir_insert(builder, IR_ATOMIC, IR_I32, IR_ATOMIC_XOR, 2,
              (IrRef[]){votes_of_warp(emulation, builder), bit});
    ir_insert(builder, IR_BARRIER, IR_VOID, yields ? IR_BARRIER_YIELD : IR_BARRIER_WARP, 0, NULL);
    IrRef now = ir_load(builder, IR_I32, votes_of_warp(emulation, builder), WORD_BYTES);
    IrRef before = get(emulation, builder, THIS_BUFFER_VOTES);
    set(emulation, builder, THIS_BUFFER_VOTES, get(emulation, builder, OTHER_BUFFER_VOTES));
    set(emulation, builder, OTHER_BUFFER_VOTES, now);
    swap_buffers(emulation, builder, BALLOT_BUFFER, emulation->warp_count);
    return ir_binary(builder, IR_XOR, now, before);
}

bool group_emulate_warps(IrFunction *function)
{
    uint32_t size_bytes = group_exchange_bytes(function);
    if (!size_bytes)
        return false;
    make_room(function, size_bytes);
    Emulation emulation = {function, count_warps(function),
                           ir_slot(function, STATE_WORDS * WORD_BYTES)};
    for (IrRef ref = function->values.count - 1; ref; ref--) {
        IrValue value = *ir_value(function, ref);
        if (!value.block || (value.op != IR_SHUFFLE && value.op != IR_BALLOT))
            continue;
        IrBuilder builder = ir_builder_before(function, ref);
        IrRef sent = ir_operand(function, ref, 0);
        ir_replace(function, ref,
                   value.op == IR_BALLOT
                       ? ballot(&emulation, &builder, sent, value.immediate == IR_BARRIER_YIELD)
                       : shuffle(&emulation, &builder, sent, ir_operand(function, ref, 1)));
    }
    return true;
}
