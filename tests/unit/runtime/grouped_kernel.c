#include "tests/unit/runtime/grouped_kernel.h"

#include "ir/build.h"
#include "ir/group/group.h"
#include "ir/optimize.h"
#include "tests/unit/codegen/kernel.h"
#include "tests/unit/codegen/lane_kernel.h"

enum { WAITS = 5 };

typedef struct Grouping {
    IrFunction *function;
    uint64_t state;
    uint32_t size;
} Grouping;

static IrRef number(const Grouping *grouping, int64_t value)
{
    return ir_constant(grouping->function, IR_I32, value);
}

static IrRef ask(IrBuilder *builder, IrGroupValue value)
{
    return ir_insert(builder, IR_GROUP, IR_I32, value, 0, NULL);
}

static void wait(IrBuilder *builder, int64_t scope)
{
    ir_insert(builder, IR_BARRIER, IR_VOID, scope, 0, NULL);
}

static IrRef by_own_lane(const Grouping *grouping, IrBuilder *builder, IrRef value)
{
    IrRef last = ir_binary(builder, IR_SUB, ask(builder, IR_GROUP_WARP_SIZE), number(grouping, 1));
    IrRef lane = ir_binary(builder, IR_AND, ask(builder, IR_GROUP_ITEM), last);
    return ir_insert(builder, IR_SHUFFLE, IR_I32, 0, 2, (IrRef[]){value, lane});
}

static IrRef by_own_cell(const Grouping *grouping, IrBuilder *builder, IrRef value)
{
    IrRef shape[] = {number(grouping, grouping->size), number(grouping, sizeof(int32_t))};
    IrRef cells = ir_insert(builder, IR_SHARED_ARRAY, IR_POINTER, 1, 2, shape);
    IrRef cell = ir_element(builder, cells, ask(builder, IR_GROUP_ITEM), sizeof(int32_t));
    ir_store(builder, cell, value, sizeof(int32_t));
    wait(builder, IR_BARRIER_GROUP);
    return ir_load(builder, IR_I32, cell, sizeof(int32_t));
}

static void add_wait(Grouping *grouping, IrRef ref)
{
    IrFunction *function = grouping->function;
    IrValue user = *ir_value(function, ref);
    if (!user.block || user.op == IR_PHI || user.op == IR_SLOT)
        return;
    IrBuilder builder = ir_builder_before(function, ref);
    bool by_warp = next_random(&grouping->state) % 2;
    IrRef *operand = user.operand_count ? &user.operands[user.operand_count - 1] : NULL;
    if (operand && ir_type_of(function, *operand) == IR_I32 && next_random(&grouping->state) % 2)
        *operand = (by_warp ? by_own_lane : by_own_cell)(grouping, &builder, *operand);
    else
        wait(&builder, by_warp ? IR_BARRIER_WARP : IR_BARRIER_GROUP);
}

static bool add_groups(void *state)
{
    Grouping *grouping = state;
    IrFunction *function = grouping->function;
    IrRefList values = {0};
    for (IrRef ref = 1; ref < function->values.count; ref++)
        if (ir_value(function, ref)->block)
            LIST_PUSH(&function->module->arena, values, ref);
    for (int turn = 0; turn < WAITS && values.count; turn++)
        add_wait(grouping, values.items[next_random(&grouping->state) % values.count]);
    IrRef one = number(grouping, 1);
    IrRef extents[] = {number(grouping, INT32_MAX),      one, one,
                       number(grouping, grouping->size), one, one};
    IrBuilder builder = ir_builder_after_phis(function, IR_ENTRY_BLOCK);
    ir_insert(&builder, IR_LAUNCH, IR_VOID, 0, COUNT_OF(extents), extents);
    return true;
}

IrModule *grouped_kernel(uint64_t seed, uint32_t size)
{
    IrModule *module = lane_kernel(seed);
    Grouping grouping = {module->functions.items[0], seed, size};
    Diag diag;
    cr_assert(arena_protect(add_groups, &grouping, &diag) && ir_optimize(module, &diag), "%s",
              diag.message);
    return module;
}
