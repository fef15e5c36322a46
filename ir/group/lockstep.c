/* Turns a kernel into a state machine with one loop and one barrier, because in OpenCL an item that
 * has returned or faulted must still run its group's barriers. In each iteration an item runs on to
 * its next point, or idles if it has ended. All leave together once none has a point ahead, or one
 * has faulted.
 *
 * The lanes of a warp pass the same points, one in each iteration, so that barrier
 * serves as theirs. An item at a barrier of the group idles until no item is at one of a warp.
 * Where there are yields, a fault ends only the items at other points, and the rest go on until
 * they reach one. */
#include "ir/group/cut.h"

enum { DONE = -1, WORD_BYTES = 8 };

/* The words of an item's state. HELD is DONE while the item must idle, and else zero. */
enum { NEXT, HELD, ITERATION, FAULT, STATE_WORDS };

/* In shared memory, each flag holds the last iteration in which it was raised. Iterations alternate
 * between two sets, so that a quick item cannot change one that a slow item has yet to read. */
enum {
    FLAG_BUSY,
    FLAG_FAULTED,
    FLAG_IN_WARP,
    FLAG_COUNT,
    NEVER_READ = 2 * FLAG_COUNT,
    ALWAYS_ZERO
};

_Static_assert((ALWAYS_ZERO + 1) * WORD_BYTES == IR_GROUP_RESERVED_BYTES, "the flags have room");

typedef struct Lockstep {
    IrFunction *function;
    GroupCut *cut;
    IrRef state, saved; /* slots, which are promoted afterwards */
    IrBlockRef latch;
    uint32_t barrier_count; /* the points of the whole group, which come first */
    uint32_t stop_count;    /* all points but the yields, which come last */
} Lockstep;

static IrRef word_of(IrBuilder *builder, IrRef memory, uint32_t word)
{
    return ir_offset(builder, memory, (int64_t)word * WORD_BYTES);
}

static void set(const Lockstep *lockstep, IrBuilder *builder, uint32_t word, IrRef value)
{
    ir_spill(builder, word_of(builder, lockstep->state, word), value);
}

static IrRef get(const Lockstep *lockstep, IrBuilder *builder, uint32_t word, IrType type)
{
    return ir_load(builder, type, word_of(builder, lockstep->state, word), WORD_BYTES);
}

static void meet(const Lockstep *lockstep, IrBuilder *builder, int64_t next)
{
    set(lockstep, builder, NEXT, group_integer(builder, next));
    ir_jump(builder, lockstep->latch);
}

/* A fault is reported at once: after the loop, Intel's driver for CPUs runs only some items. */
static void idle_instead_of_ending(const Lockstep *lockstep, IrRefList endings)
{
    IrFunction *function = lockstep->function;
    for (uint32_t k = 0; k < endings.count; k++) {
        IrRef ref = endings.items[k];
        IrValue ending = *ir_value(function, ref);
        IrBuilder builder = {function, ending.block, IR_NONE, ending.site};
        ir_remove(function, ref);
        if (ending.op == IR_FAULT) {
            ir_insert(&builder, IR_REPORT, IR_VOID, ending.immediate, ending.operand_count,
                      ending.operands);
            set(lockstep, &builder, FAULT, group_integer(&builder, 1));
        }
        meet(lockstep, &builder, DONE);
    }
}

/* Clearing what was restored ends its life in the phases that do not need it. */
static void suspend_at_point(const Lockstep *lockstep, uint32_t number, const uint32_t *first_words)
{
    uint32_t counts[IR_TYPE_COUNT] = {0};
    IrFunction *function = lockstep->function;
    GroupPoint *point = &lockstep->cut->points.items[number];
    ir_remove(function, point->operations.items[0]);
    group_cut_edge(lockstep->cut, point);
    IrBuilder leave = {function, point->leave};
    IrBuilder landing = {function, point->landing};
    for (uint32_t k = 0; k < point->live.count; k++) {
        IrRef ref = point->live.items[k];
        IrType type = ir_type_of(function, ref);
        uint32_t word = first_words[type] + counts[type]++;
        ir_spill(&leave, word_of(&leave, lockstep->saved, word), ref);
        IrRef stored = ir_load(&landing, ir_spilled_type(type),
                               word_of(&landing, lockstep->saved, word), WORD_BYTES);
        point->restored[k] = ir_unspill(&landing, stored, type);
    }
    ir_insert(&landing, IR_CLEAR, IR_VOID, 0, 1, &lockstep->saved);
    ir_jump(&landing, point->resume);
    meet(lockstep, &leave, number + 1);
}

/* The points share their words, each of which becomes a phi with an operand for every point. */
static void suspend_at_points(Lockstep *lockstep)
{
    IrFunction *function = lockstep->function;
    const GroupCut *cut = lockstep->cut;
    uint32_t most[IR_TYPE_COUNT] = {0};
    for (uint32_t number = 0; number < cut->points.count; number++) {
        const IrRefList *live = &cut->points.items[number].live;
        uint32_t counts[IR_TYPE_COUNT] = {0};
        for (uint32_t k = 0; k < live->count; k++) {
            IrType type = ir_type_of(function, live->items[k]);
            if (++counts[type] > most[type])
                most[type] = counts[type];
        }
    }
    uint32_t first_words[IR_TYPE_COUNT + 1] = {0};
    for (uint32_t type = 0; type < IR_TYPE_COUNT; type++)
        first_words[type + 1] = first_words[type] + most[type];
    lockstep->saved = ir_slot(function, first_words[IR_TYPE_COUNT] * WORD_BYTES);
    for (uint32_t number = 0; number < cut->points.count; number++)
        suspend_at_point(lockstep, number, first_words);
}

/* Without a branch, for the reason that hide_state gives. */
static void raise_unless(IrBuilder *builder, IrRef condition, IrRef flag, IrRef iteration)
{
    IrRef unread = word_of(builder, group_memory(builder), NEVER_READ);
    ir_store(builder, ir_select(builder, condition, unread, flag), iteration, WORD_BYTES);
}

/* A driver that can tell where an item goes next may copy the barrier into each way there, as
 * Intel's for CPUs does, and the items then wait at different ones. */
static void hide_state(const Lockstep *lockstep, IrBuilder *builder)
{
    IrRef zero =
        ir_load(builder, IR_I32, word_of(builder, group_memory(builder), ALWAYS_ZERO), WORD_BYTES);
    set(lockstep, builder, NEXT,
        ir_binary(builder, IR_ADD, get(lockstep, builder, NEXT, IR_I32), zero));
    set(lockstep, builder, FAULT,
        ir_binary(builder, IR_ADD, get(lockstep, builder, FAULT, IR_I32), zero));
}

/* Whether the item is at a point other than the first `count`. */
static IrRef is_beyond(const Lockstep *lockstep, IrBuilder *builder, uint32_t count)
{
    return ir_binary(builder, IR_SLT, group_integer(builder, count),
                     get(lockstep, builder, NEXT, IR_I32));
}

static IrRef is_at_warp_point(const Lockstep *lockstep, IrBuilder *builder)
{
    return is_beyond(lockstep, builder, lockstep->barrier_count);
}

static void end_unless_yielding(const Lockstep *lockstep, IrBuilder *builder, IrRef is_sound)
{
    IrRef goes_on =
        ir_binary(builder, IR_OR, is_sound, is_beyond(lockstep, builder, lockstep->stop_count));
    IrRef next = get(lockstep, builder, NEXT, IR_I32);
    set(lockstep, builder, NEXT, ir_select(builder, goes_on, next, group_integer(builder, DONE)));
}

static void hold_for_warps(const Lockstep *lockstep, IrBuilder *builder, IrRef flag,
                           IrRef iteration)
{
    IrRef none_is =
        ir_binary(builder, IR_NE, ir_load(builder, IR_I64, flag, WORD_BYTES), iteration);
    IrRef goes_on = ir_binary(builder, IR_OR, none_is, is_at_warp_point(lockstep, builder));
    set(lockstep, builder, HELD,
        ir_select(builder, goes_on, group_integer(builder, 0), group_integer(builder, DONE)));
}

/* Gives whether there is another iteration. */
static IrRef end_iteration(const Lockstep *lockstep, IrBuilder *builder)
{
    IrRef one = ir_constant(lockstep->function, IR_I64, 1);
    IrRef iteration = ir_binary(builder, IR_ADD, get(lockstep, builder, ITERATION, IR_I64), one);
    set(lockstep, builder, ITERATION, iteration);
    IrRef flags =
        ir_element(builder, group_memory(builder), ir_binary(builder, IR_AND, iteration, one),
                   (int64_t)FLAG_COUNT * WORD_BYTES);
    IrRef busy = word_of(builder, flags, FLAG_BUSY);
    IrRef faulted = word_of(builder, flags, FLAG_FAULTED);
    IrRef next = get(lockstep, builder, NEXT, IR_I32);
    IrRef fault = get(lockstep, builder, FAULT, IR_I32);
    raise_unless(builder, ir_binary(builder, IR_EQ, next, group_integer(builder, DONE)), busy,
                 iteration);
    raise_unless(builder, ir_binary(builder, IR_EQ, fault, group_integer(builder, 0)), faulted,
                 iteration);
    bool has_both_kinds =
        lockstep->barrier_count && lockstep->barrier_count < lockstep->cut->points.count;
    IrRef in_warp = word_of(builder, flags, FLAG_IN_WARP);
    if (has_both_kinds)
        raise_unless(builder, ir_not(builder, is_at_warp_point(lockstep, builder)), in_warp,
                     iteration);
    ir_insert(builder, IR_BARRIER, IR_VOID, IR_BARRIER_GROUP, 0, NULL);
    hide_state(lockstep, builder);
    if (has_both_kinds)
        hold_for_warps(lockstep, builder, in_warp, iteration);
    IrRef is_busy =
        ir_binary(builder, IR_EQ, ir_load(builder, IR_I64, busy, WORD_BYTES), iteration);
    IrRef is_sound =
        ir_binary(builder, IR_NE, ir_load(builder, IR_I64, faulted, WORD_BYTES), iteration);
    if (lockstep->stop_count == lockstep->cut->points.count)
        return ir_binary(builder, IR_AND, is_busy, is_sound);
    end_unless_yielding(lockstep, builder, is_sound);
    return is_busy;
}

/* Moves the barriers of one kind up behind the first `count` points, and returns where they end. */
static uint32_t gather_barriers(GroupCut *cut, uint32_t count, int64_t kind)
{
    for (uint32_t number = count; number < cut->points.count; number++) {
        GroupPoint point = cut->points.items[number];
        if (ir_value(cut->function, point.operations.items[0])->immediate == kind) {
            cut->points.items[number] = cut->points.items[count];
            cut->points.items[count++] = point;
        }
    }
    return count;
}

void group_run_in_lockstep(GroupCut *cut)
{
    IrFunction *function = cut->function;
    group_find_live(cut);
    Lockstep lockstep = {
        .function = function,
        .cut = cut,
        .state = ir_slot(function, STATE_WORDS * WORD_BYTES),
        .latch = ir_add_block(function),
        .barrier_count = gather_barriers(cut, 0, IR_BARRIER_GROUP),
    };
    lockstep.stop_count = gather_barriers(cut, lockstep.barrier_count, IR_BARRIER_WARP);
    idle_instead_of_ending(&lockstep, group_values_of(function, IR_RETURN));
    idle_instead_of_ending(&lockstep, group_values_of(function, IR_FAULT));
    suspend_at_points(&lockstep);

    IrBlockRef header = ir_add_block(function);
    ir_redirect(function, IR_ENTRY_BLOCK, 0, header);
    IrBuilder builder = {function, header};
    IrRef next = get(&lockstep, &builder, NEXT, IR_I32);
    IrRef held = get(&lockstep, &builder, HELD, IR_I32);
    group_dispatch(cut, &builder, ir_binary(&builder, IR_OR, next, held), cut->start);
    ir_jump(&builder, lockstep.latch);
    builder.block = lockstep.latch;
    ir_leave_if(&builder, end_iteration(&lockstep, &builder), header);
    ir_insert(&builder, IR_RETURN, IR_VOID, 0, 0, NULL);
    group_mend_uses(cut);
}
