#include "ir/lower/tables.h"

#include "ir/build.h"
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
