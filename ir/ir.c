#include "ir/ir.h"

#include "ir/build.h"

#include <inttypes.h>

typedef struct Creation {
    Arena arena;
    const char *name;
    IrModule *module;
} Creation;

static bool create_module(void *state)
{
    Creation *creation = state;
    const char *name = arena_string(&creation->arena, creation->name);
    creation->module = ARENA_NEW(&creation->arena, IrModule, 1);
    *creation->module = (IrModule){.arena = creation->arena, .name = name};
    return true;
}

IrModule *ir_module_create(const char *name, IrType index_type, Diag *diag)
{
    Creation creation = {.name = name};
    if (!arena_protect(create_module, &creation, diag)) {
        arena_release(&creation.arena);
        return NULL;
    }
    creation.module->index_type = index_type;
    return creation.module;
}

void ir_module_destroy(IrModule *module)
{
    if (!module)
        return;
    arena_release(&module->scratch);
    arena_release(&module->arena);
}

IrFunction *ir_add_function(IrModule *module, const char *name)
{
    Arena *arena = &module->arena;
    IrFunction *function = ARENA_NEW(arena, IrFunction, 1);
    function->module = module;
    function->name = arena_string(arena, name);
    LIST_PUSH(arena, function->values, (IrValue){0});
    LIST_PUSH(arena, function->blocks, (IrBlock){0});
    ir_add_block(function);
    LIST_PUSH(arena, module->functions, function);
    return function;
}

uint32_t ir_add_parameter(IrModule *module, IrParameterKind kind, IrType type, const char *name)
{
    LIST_PUSH(&module->arena, module->parameters, (IrParameter){kind, type, name});
    return module->parameters.count - 1;
}

uint64_t ir_private_bytes(const IrModule *module)
{
    uint64_t size_bytes = 0;
    IR_EACH_FUNCTION (module, function)
        IR_EACH_VALUE (function, IR_ENTRY_BLOCK, ref)
            if (ir_value(function, ref)->op == IR_SLOT)
                size_bytes += (uint64_t)ir_value(function, ref)->immediate;
    return size_bytes;
}

uint32_t *ir_count_uses(const IrFunction *function, Arena *arena)
{
    uint32_t *use_counts = ARENA_NEW(arena, uint32_t, function->values.count);
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
        IR_EACH_VALUE (function, block, ref)
            IR_EACH_OPERAND (function, ref, operand)
                use_counts[operand]++;
    return use_counts;
}

uint64_t ir_operation_count(const IrModule *module)
{
    uint64_t count = 0;
    IR_EACH_FUNCTION (module, function)
        IR_ALL_VALUES (function, ref) {
            const IrValue *value = ir_value(function, ref);
            count += value->op == IR_PHI ? value->operand_count : 1;
        }
    return count;
}

uint32_t ir_value_count(const IrFunction *function)
{
    uint32_t count = 0;
    IR_ALL_VALUES (function, ref)
        count++;
    return count;
}

bool ir_approximates(const IrModule *module)
{
    IR_EACH_FUNCTION (module, function)
        IR_EACH_OP (function, IR_MATH, ref)
            if (ir_is_approximate(ir_value(function, ref)))
                return true;
    return false;
}

bool ir_report_fault(const IrModule *module, const IrFaultRecord *record, Diag *diag)
{
    if (record->fault == 0 || record->fault > module->faults.count)
        return diag_fail(diag, DIAG_DEVICE, NULL, "the device reported an unknown fault, %u",
                         record->fault);
    const IrFault *fault = &module->faults.items[record->fault - 1];
    const char *message = fault->message ? fault->message : "The loop failed.";
    if (fault->collection)
        diag_fail(diag, DIAG_FAULT, fault->site,
                  "%s (iteration %" PRId64 ", collection %s, index %" PRId64 ", length %" PRId64
                  ")",
                  message, record->iteration, fault->collection, record->index, record->length);
    else
        diag_fail(diag, DIAG_FAULT, fault->site, "%s (iteration %" PRId64 ")", message,
                  record->iteration);
    diag->details[0] = record->index;
    diag->details[1] = record->length;
    for (uint32_t k = 2; k < IR_DETAIL_LIMIT; k++)
        diag->details[k] = record->further[k - 2];
    diag->origin = fault->origin;
    diag->site = fault->site;
    diag->index = record->index;
    diag->length = record->length;
    return diag_raise_as(diag, fault->exception, fault->parameter);
}

/* Shortens the chain it follows. ir_optimize leaves no operand with a chain, so threads may share
 * an optimised module. */
IrRef ir_current(const IrFunction *function, IrRef ref)
{
    IrValue *values = function->values.items;
    IrRef current = ref;
    while (values[current].replacement)
        current = values[current].replacement;
    while (ref != current && values[ref].replacement != current) {
        IrRef next = values[ref].replacement;
        values[ref].replacement = current;
        ref = next;
    }
    return current;
}

uint32_t ir_predecessor_position(const IrFunction *function, IrBlockRef block,
                                 IrBlockRef predecessor)
{
    const IrBlockList *predecessors = &ir_block(function, block)->predecessors;
    uint32_t front = 0;
    uint32_t back = predecessors->count - 1;
    /* From both ends, because passes visit a wide join's predecessors in or against their order. */
    while (front < back && predecessors->items[front] != predecessor &&
           predecessors->items[back] != predecessor) {
        front++;
        back--;
    }
    return predecessors->items[front] == predecessor ? front : back;
}
