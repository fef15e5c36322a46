/* For a launch whose memory is not aligned as a managed array's is. */
#include "ir/lower/alignment.h"

bool ir_is_plain_access(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    return value->block && (value->op == IR_LOAD || value->op == IR_STORE) &&
           ir_type_of(function, ir_operand(function, ref, 0)) == IR_POINTER;
}

void ir_drop_alignment(IrModule *module)
{
    for (uint32_t index = 0; index < module->functions.count; index++) {
        const IrFunction *function = module->functions.items[index];
        for (IrRef ref = 1; ref < function->values.count; ref++)
            if (ir_is_plain_access(function, ref))
                ir_value(function, ref)->immediate = 1;
    }
}
