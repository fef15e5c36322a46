#include "ir/undo/save_fields.h"

#include "ir/analysis/chains.h"
#include "ir/build.h"

typedef struct Saving {
    IrModule *module;
    IrProvenance provenance;
    IrSavedFields fields;
    IrRef stores[IR_SAVED_FIELD_LIMIT], positions[IR_SAVED_FIELD_LIMIT];
    bool is_possible;
} Saving;

static bool writes_rows(const Saving *saving, const IrFunction *function, IrRef ref)
{
    if (ir_writes_device(function, ref))
        IR_EACH_SOURCE (&saving->provenance, function, ir_operand(function, ref, 0), source)
            if (saving->module->parameters.items[source].kind == IR_PARAMETER_ROWS)
                return true;
    return false;
}

static bool admit(Saving *saving, const IrNest *nest, IrRef write)
{
    const IrFunction *kernel = nest->function;
    const IrValue *value = ir_value(kernel, write);
    IrSavedFields *fields = &saving->fields;
    IrRef pointer = ir_operand(kernel, write, 0);
    const IrValue *base = ir_value(kernel, ir_base(kernel, pointer));
    IrChain chain = ir_chain(nest, pointer);
    if (value->op != IR_STORE || nest->loops.innermost[value->block] || base->op != IR_PARAMETER ||
        !chain.is_own || !chain.is_field || fields->count == IR_SAVED_FIELD_LIMIT)
        return false;
    for (uint32_t k = 0; k < fields->count; k++)
        if (fields->items[k].parameter == base->immediate && saving->positions[k] != chain.position)
            return false;
    saving->stores[fields->count] = write;
    saving->positions[fields->count] = chain.position;
    fields->items[fields->count++] =
        (IrSavedField){(uint32_t)base->immediate, (uint32_t)chain.offset_bytes,
                       (uint32_t)ir_access_bytes(kernel, write)};
    return true;
}

/* A cycle that is no natural loop could repeat a store too. */
static bool find_stores(Saving *saving, const IrNest *nest)
{
    IrModule *module = saving->module;
    IR_EACH_FUNCTION (module, function) {
        IrRefList values = ir_values_in_order(function, &module->scratch);
        for (uint32_t k = 0; k < values.count; k++)
            if (writes_rows(saving, function, values.items[k]) &&
                (function != nest->function || !admit(saving, nest, values.items[k])))
                return false;
    }
    return !nest->loops.irreducible &&
           module->parameters.count + (2 * saving->fields.count) <= IR_PARAMETER_LIMIT;
}

static void keep(IrModule *module, IrBuilder *builder, IrRef iteration, IrRef value)
{
    uint32_t size_bytes = ir_type_info[ir_type_of(builder->function, value)].size_bytes;
    LIST_PUSH(&module->arena, module->parameters,
              (IrParameter){IR_PARAMETER_BUFFER, IR_VOID, "saved fields"});
    IrRef buffer = ir_parameter(builder->function, module->parameters.count - 1);
    ir_store(builder, ir_element(builder, buffer, iteration, size_bytes), value, size_bytes);
}

static bool save_fields(void *state)
{
    Saving *saving = state;
    IrModule *module = saving->module;
    IrFunction *kernel = module->functions.items[0];
    saving->provenance = ir_provenance(module, &module->scratch);
    IrNest nest = ir_nest(kernel, &saving->provenance, &module->scratch);
    saving->is_possible = find_stores(saving, &nest);
    for (uint32_t k = 0; saving->is_possible && k < saving->fields.count; k++) {
        IrRef store = saving->stores[k];
        IrBuilder builder = ir_builder_before(kernel, store);
        IrRef old = ir_load(&builder, ir_type_of(kernel, ir_operand(kernel, store, 1)),
                            ir_operand(kernel, store, 0), ir_value(kernel, store)->immediate);
        keep(module, &builder, nest.iteration,
             ir_with_constant(&builder, IR_ADD, saving->positions[k], 1));
        keep(module, &builder, nest.iteration, old);
    }
    return true;
}

bool ir_save_fields(const IrModule *module, IrSavedFields *fields, IrModule **saving, Diag *diag)
{
    Saving state = {ir_module_clone(module, diag)};
    bool succeeded = state.module && arena_protect(save_fields, &state, diag);
    *fields = state.fields;
    *saving = succeeded && state.is_possible ? state.module : NULL;
    if (!*saving)
        ir_module_destroy(state.module);
    return succeeded;
}
