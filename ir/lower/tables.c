#include "ir/lower/tables.h"

#include "ir/analysis/trip_count.h"
#include "ir/optimize.h"
#include "ir/pass.h"

static bool load_tables(IrModule *module, void *state, Diag *diag)
{
    (void)state;
    (void)diag;
    IR_EACH_FUNCTION (module, function)
        ir_lookups_to_loads(function);
    for (uint32_t k = 0; k < module->parameters.count; k++) {
        IrParameter *parameter = &module->parameters.items[k];
        if (ir_is_table(parameter)) {
            parameter->kind = IR_PARAMETER_BUFFER;
            parameter->type = IR_VOID;
        }
    }
    return true;
}

IrModule *ir_tables_as_buffers(const IrModule *module, Diag *diag)
{
    return ir_transform(ir_module_clone(module, diag), load_tables, NULL, diag);
}

/* The bit of the table that the value is looked up in; else 0. */
static uint64_t table_bit(const IrFunction *function, IrRef ref)
{
    if (ir_value(function, ref)->op != IR_LOOKUP)
        return 0;
    const IrValue *table = ir_value(function, ir_operand(function, ref, 0));
    bool has_bit = table->op == IR_PARAMETER && table->immediate < 64 &&
                   function->module->parameters.items[table->immediate].kind == IR_PARAMETER_TABLE;
    return has_bit ? UINT64_C(1) << table->immediate : 0;
}

uint64_t ir_bounding_tables(const IrFunction *kernel, Arena *arena)
{
    if (!ir_contains(kernel, IR_LOOKUP))
        return 0;
    IrNest nest = ir_nest(kernel, NULL, arena);
    uint64_t tables = 0;
    for (uint32_t loop = 1; loop < nest.loops.count; loop++) {
        IrForm count = ir_trip_count(&nest, loop);
        IR_EACH_TERM (count, term)
            IR_EACH_FACTOR (term, factor)
                if (ir_type_of(kernel, ir_symbol_value(*factor)) == IR_I32)
                    tables |= table_bit(kernel, ir_symbol_value(*factor));
    }
    return tables;
}

static bool make_tables_scalar(IrModule *module, void *state, Diag *diag)
{
    uint64_t tables = *(const uint64_t *)state;
    IR_EACH_FUNCTION (module, function)
        IR_EACH_OP (function, IR_LOOKUP, ref) {
            uint64_t bit = table_bit(function, ref) & tables;
            if (bit)
                ir_replace(function, ref,
                           ir_blockless(function, IR_PARAMETER, IR_I32, __builtin_ctzll(bit)));
        }
    for (; tables; tables &= tables - 1)
        module->parameters.items[__builtin_ctzll(tables)].kind = IR_PARAMETER_SCALAR;
    return ir_optimize(module, diag);
}

IrModule *ir_tables_as_scalars(const IrModule *module, uint64_t tables, Diag *diag)
{
    return ir_transform(ir_module_clone(module, diag), make_tables_scalar, &tables, diag);
}
