/* Drops the alignment that loads and stores expect, for a launch whose memory is not aligned as a
 * managed array's is. */
#include "ir/lower/alignment.h"

bool ir_is_plain_access(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    return value->block && (value->op == IR_LOAD || value->op == IR_STORE) &&
           ir_operand_type(function, ref, 0) == IR_POINTER;
}

void ir_drop_alignment(IrModule *module)
{
    IR_EACH_FUNCTION (module, function)
        IR_ALL_VALUES (function, ref)
            if (ir_is_plain_access(function, ref))
                ir_value(function, ref)->immediate = 1;
}
